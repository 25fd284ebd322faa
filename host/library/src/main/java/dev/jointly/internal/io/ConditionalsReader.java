package dev.jointly.internal.io;

import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.ConditionalSetBuilder;
import dev.jointly.internal.model.LogKernelBuilder;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.formula.ModelFormula;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Domain;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** Reads the general form of a model file: variables, covariates and a list of conditionals. */
final class ConditionalsReader {
  private static final List<String> COMMON_KEYS = List.of("of", "given", "marginal_over");
  private static final Map<String, List<String>> FAMILY_KEYS =
      new TreeMap<>(
          Map.of(
              "normal", List.of("mean", "sd", "variance"),
              "multinormal", List.of("mean", "covariance"),
              "bernoulli", List.of("logit", "probit", "p"),
              "binomial", List.of("trials", "logit"),
              "categorical", List.of("logits"),
              "poisson", List.of("log_rate"),
              "exponential", List.of("rate"),
              "gamma", List.of("shape", "rate"),
              "beta", List.of("a", "b")));
  private static final List<String> TYPES = List.of("binary", "real", "positive", "count");

  private final ConditionalSetBuilder<Specification> model =
      new ConditionalSetBuilder<>(Function.identity());

  private ConditionalsReader() {}

  static Specification read(Node.Mapping root) {
    return new ConditionalsReader().model(root);
  }

  private Specification model(Node.Mapping root) {
    Node conditionals = root.get("conditionals");
    Map<String, Node> trials = fixedTrials(conditionals);
    for (Node.Entry entry : root.get("variables").mapping().entries().values()) {
      String name = entry.key().text();
      Domain declared = domain(entry.value());
      Domain domain =
          Optional.ofNullable(trials.get(name))
              .filter(_ -> declared.equals(Range.COUNT))
              .map(ConditionalsReader::upTo)
              .orElse(declared);
      Places.within(entry.value().place(), () -> model.variable(name, domain));
    }
    if (root.has("covariates")) {
      Node.Mapping covariates = root.get("covariates").mapping();
      covariates.entries().forEach((name, entry) -> model.covariate(name, domain(entry.value())));
      if (!root.has("parameters")) {
        Places.within(covariates.place(), model::variables);
      }
    }
    if (root.has("parameters")) {
      withNames(root.get("parameters"), model::parameters);
      Places.within(root.get("parameters").place(), model::variables);
    }
    for (Node conditional : conditionals.list()) {
      Places.within(conditional.place(), () -> conditional(conditional.mapping()));
    }
    return Places.within(conditionals.place(), model::build);
  }

  private static Domain domain(Node node) {
    return Places.within(
        node.place(),
        () ->
            switch (node) {
              case Node.Sequence levels -> Levels.of(levels.names());
              case Node.Mapping mapping -> interval(mapping);
              case Node.Scalar type ->
                  switch (type.text()) {
                    case "binary" -> Levels.BINARY;
                    case "real" -> Range.REAL;
                    case "positive" -> Range.POSITIVE;
                    case "count" -> Range.COUNT;
                    default -> throw Words.unknown("type", type.text(), TYPES);
                  };
            });
  }

  private static Range interval(Node.Mapping mapping) {
    mapping.allow(List.of("interval"));
    List<Node> ends = mapping.get("interval").list();
    if (ends.size() != 2) {
      throw mapping.bad("an interval has two ends, as in [0, 5]");
    }
    Range range = Range.interval(end(ends.get(0)), end(ends.get(1)));
    return range.low() == 0 && Double.isInfinite(range.high()) ? Range.POSITIVE : range;
  }

  private static double end(Node node) {
    return Places.within(node.place(), () -> Numbers.parseOrInfinity(node.text()));
  }

  /** A count is finite after all if its conditional is binomial with a fixed number of trials. */
  private static Map<String, Node> fixedTrials(Node conditionals) {
    Map<String, Node> fixed = new HashMap<>();
    for (Node node : conditionals.list()) {
      Node.Mapping conditional = node.mapping();
      if (conditional.find("trials").orElse(node) instanceof Node.Scalar trials
          && Numbers.isDecimal(trials.value())
          && conditional.get("of").names().size() == 1) {
        fixed.putIfAbsent(conditional.get("of").names().getFirst(), trials);
      }
    }
    return fixed;
  }

  private static Domain upTo(Node trials) {
    return Places.within(
        trials.place(),
        () -> Levels.numbered(1 + Numbers.whole(trials.text(), "trials", 0, Levels.MAX_COUNT - 1)));
  }

  private ConditionalSetBuilder<Specification> conditional(Node.Mapping node) {
    if (node.has("formula")) {
      return regression(node);
    }
    Optional<String> family =
        node.find("family").map(name -> name.choice("family", List.copyOf(FAMILY_KEYS.keySet())));
    List<String> anyForm =
        keys(List.of("table", "log_density", "family", "formula", "standard_errors"));
    FAMILY_KEYS.values().forEach(anyForm::addAll);
    node.allow(anyForm.stream().distinct().toList());
    String form = node.oneOf("table", "log_density", "family");
    List<String> allowed = keys(List.of("standard_errors", form));
    family.map(FAMILY_KEYS::get).ifPresent(allowed::addAll);
    node.allow(allowed);
    LogKernelBuilder<Specification> builder = prepared(withNames(node.get("of"), model::of), node);
    return switch (family.orElse(form)) {
      case "normal" ->
          node.oneOf("sd", "variance").equals("sd")
              ? builder.normal(node.get("mean").text(), node.get("sd").text())
              : builder.normalWithVariance(node.get("mean").text(), node.get("variance").text());
      case "multinormal" ->
          builder.multinormal(
              node.get("mean").names(),
              node.get("covariance").list().stream().map(Node::names).toList());
      case "binomial" -> builder.binomial(node.get("trials").text(), node.get("logit").text());
      case "gamma" -> builder.gamma(node.get("shape").text(), node.get("rate").text());
      case "beta" -> builder.beta(node.get("a").text(), node.get("b").text());
      case "bernoulli" -> byOneKey(builder, node, node.oneOf("logit", "probit", "p"));
      default -> byOneKey(builder, node, allowed.getLast());
    };
  }

  private ConditionalSetBuilder<Specification> regression(Node.Mapping node) {
    node.allow(keys(List.of("formula", "family")));
    Node text = node.get("formula");
    ModelFormula formula = Places.within(text.place(), () -> model.parse(text.text()));
    LogKernelBuilder<Specification> builder =
        node.has("of") ? withNames(node.get("of"), model::of) : model.of(formula.response());
    return prepared(builder, node).regression(formula, node.get("family").text());
  }

  private LogKernelBuilder<Specification> prepared(
      LogKernelBuilder<Specification> builder, Node.Mapping node) {
    builder.writtenAt(node.place().toString());
    Predicate<String> isVariable = name -> model.variables().find(name) >= 0;
    node.find("given", isVariable).ifPresent(names -> withNames(names, builder::given));
    node.find("marginal_over", isVariable)
        .ifPresent(names -> withNames(names, builder::marginalOver));
    if (node.has("standard_errors")) {
      node.get("standard_errors")
          .mapping()
          .entries()
          .forEach((term, entry) -> {
            if (!entry.isNull()) {
              Places.within(
                  entry.key().place(),
                  () -> builder.standardErrors(Map.of(term, entry.value().number())));
            }
          });
    }
    return builder;
  }

  private static ConditionalSetBuilder<Specification> byOneKey(
      LogKernelBuilder<Specification> builder, Node.Mapping node, String key) {
    Node value = node.get(key);
    return Places.within(
        key.equals("table") && value instanceof Node.Mapping source ? source.file() : value.place(),
        () ->
            switch (key) {
              case "table" -> builder.tableFrom(table -> TableReader.read(value, table));
              case "logit" -> isCertain(value) ? builder.p("1") : builder.logit(value.formula());
              case "probit" -> isCertain(value) ? builder.p("1") : builder.probit(value.formula());
              case "p" -> builder.p(value.text());
              case "logits" -> builder.categorical(texts(value.mapping()));
              case "log_rate" -> builder.poisson(value.formula());
              case "rate" -> builder.exponential(value.text());
              default -> builder.logDensity(value.text());
            });
  }

  /** Whether a logit or probit is +∞, which no log weight can be. */
  private static boolean isCertain(Node predictor) {
    return predictor.text().matches("(?i)\\+?\\.inf");
  }

  private static <T> T withNames(Node names, Function<String[], T> step) {
    return Places.within(names.place(), () -> step.apply(names.names().toArray(new String[0])));
  }

  private static List<String> keys(List<String> more) {
    List<String> keys = new ArrayList<>(COMMON_KEYS);
    keys.addAll(more);
    return keys;
  }

  private static Map<String, String> texts(Node.Mapping mapping) {
    Map<String, String> texts = new LinkedHashMap<>();
    mapping.entries().forEach((key, entry) -> texts.put(key, entry.value().formula()));
    return texts;
  }
}
