package dev.jointly.internal.io.regression;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.io.RegressionTable.Kind;
import dev.jointly.internal.text.Words;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.numbers.gamma.Erfc;

/**
 * A family with a link of R or statsmodels. Those that a model file cannot state are here so that a
 * fit with one of them is recognised, and not taken for another.
 */
enum Link {
  GAUSSIAN_IDENTITY(Kind.GAUSSIAN, "mean", "%s"),
  GAUSSIAN_LOG(Kind.GAUSSIAN, "mean", "exp(%s)"),
  GAUSSIAN_INVERSE(Kind.GAUSSIAN, "mean", "1/(%s)"),
  BINOMIAL_LOGIT(Kind.BINOMIAL, "logit", "%s"),
  BINOMIAL_PROBIT(Kind.BINOMIAL, "probit", "%s"),
  BINOMIAL_CLOGLOG(Kind.BINOMIAL, "p", "1 - exp(-exp(%s))"),
  BINOMIAL_LOGLOG(Kind.BINOMIAL, "p", "exp(-exp(-(%s)))"),
  BINOMIAL_CAUCHIT(Kind.BINOMIAL, "", ""),
  BINOMIAL_LOG(Kind.BINOMIAL, "", ""),
  BINOMIAL_IDENTITY(Kind.BINOMIAL, "", ""),
  POISSON_LOG(Kind.POISSON, "log_rate", "%s"),
  POISSON_IDENTITY(Kind.POISSON, "", ""),
  POISSON_SQRT(Kind.POISSON, "", "");

  private final Kind kind;
  private final String key;
  private final String template;

  Link(Kind kind, String key, String template) {
    this.kind = kind;
    this.key = key;
    this.template = template;
  }

  /** A family's links, with the canonical one first. */
  static List<Link> of(Kind kind) {
    return Stream.of(values()).filter(link -> link.kind == kind).toList();
  }

  /** The link of this name, which a model file must be able to state. */
  static Link named(Kind kind, String word) {
    List<Link> known = of(kind).stream().filter(Link::isWritable).toList();
    // statsmodels calls the inverse link InversePower.
    return known.stream()
        .filter(link -> link.word().equals(word.replace("inversepower", "inverse")))
        .findFirst()
        .orElseThrow(() ->
            new BadInputException(
                "the link %s cannot be imported; this family may have %s"
                    .formatted(
                        Words.quote(word), Words.list(known.stream().map(Link::word).toList()))));
  }

  Kind kind() {
    return kind;
  }

  /** Its name in R. */
  String word() {
    return name().substring(name().indexOf('_') + 1).toLowerCase(Locale.ROOT);
  }

  boolean isCanonical() {
    return this == GAUSSIAN_IDENTITY || this == BINOMIAL_LOGIT || this == POISSON_LOG;
  }

  boolean isWritable() {
    return !key.isEmpty();
  }

  /** Whether the other level's probability has the same link, with every sign changed. */
  boolean isSymmetric() {
    return this == BINOMIAL_LOGIT || this == BINOMIAL_PROBIT;
  }

  /** The key of a model file that takes {@link #formula}. */
  String key() {
    return key;
  }

  String formula(String predictor) {
    return template.formatted(predictor);
  }

  /** The mean at a linear predictor. */
  double mean(double eta) {
    return switch (this) {
      case GAUSSIAN_IDENTITY, BINOMIAL_IDENTITY, POISSON_IDENTITY -> eta;
      case GAUSSIAN_LOG, BINOMIAL_LOG, POISSON_LOG -> Math.exp(eta);
      case GAUSSIAN_INVERSE -> 1 / eta;
      case BINOMIAL_LOGIT -> 1 / (1 + Math.exp(-eta));
      case BINOMIAL_PROBIT -> Erfc.value(-eta / Math.sqrt(2)) / 2;
      case BINOMIAL_CLOGLOG -> -Math.expm1(-Math.exp(eta));
      case BINOMIAL_LOGLOG -> Math.exp(-Math.exp(-eta));
      case BINOMIAL_CAUCHIT -> 0.5 + Math.atan(eta) / Math.PI;
      case POISSON_SQRT -> eta * eta;
    };
  }

  /** The derivative of {@link #mean}, given its value. */
  double slope(double eta, double mean) {
    return switch (this) {
      case GAUSSIAN_IDENTITY, BINOMIAL_IDENTITY, POISSON_IDENTITY -> 1;
      case GAUSSIAN_LOG, BINOMIAL_LOG, POISSON_LOG -> mean;
      case GAUSSIAN_INVERSE -> -mean * mean;
      case BINOMIAL_LOGIT -> mean * (1 - mean);
      case BINOMIAL_PROBIT -> Math.exp(-eta * eta / 2) / Math.sqrt(2 * Math.PI);
      case BINOMIAL_CLOGLOG -> Math.exp(eta - Math.exp(eta));
      case BINOMIAL_LOGLOG -> Math.exp(-eta - Math.exp(-eta));
      case BINOMIAL_CAUCHIT -> 1 / (Math.PI * (1 + eta * eta));
      case POISSON_SQRT -> 2 * eta;
    };
  }

  /** A linear predictor whose mean is near a response, for a fit to start from. */
  double start(double y) {
    return switch (this) {
      case GAUSSIAN_IDENTITY -> y;
      case GAUSSIAN_LOG -> y > 0 ? Math.log(y) : -20;
      case GAUSSIAN_INVERSE -> y == 0 ? 1e9 : 1 / y;
      case BINOMIAL_LOGIT, BINOMIAL_PROBIT, BINOMIAL_CLOGLOG, BINOMIAL_LOGLOG, BINOMIAL_CAUCHIT ->
          y - 0.5;
      case BINOMIAL_LOG -> Math.log(0.25 + y / 2);
      case BINOMIAL_IDENTITY -> 0.25 + y / 2;
      case POISSON_LOG -> Math.log(y + 0.1);
      case POISSON_IDENTITY -> y + 0.1;
      case POISSON_SQRT -> Math.sqrt(y + 0.1);
    };
  }
}
