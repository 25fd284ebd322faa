package dev.jointly.internal.repair;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compatibility.LogKernel;
import dev.jointly.internal.compatibility.SharedTerm;
import dev.jointly.internal.compatibility.SharedTerm.StatedCoefficient;
import dev.jointly.internal.compatibility.SymbolicCheck;
import dev.jointly.internal.io.DataFile;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Family;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.algebra.Atom;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.repair.Repair;
import dev.jointly.variable.Range;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Pools the coefficients that compatibility ties together: by inverse-variance weights where each
 * has a standard error, and otherwise equally. Terms are measured from a {@link Centre}, so that
 * each conditional keeps its place there.
 */
public final class NearestCoefficients {
  private final Expanded model;
  private final Variables variables;
  private final Centre centre;
  private final JointWriter writer;
  private final List<Polynomial> logs;
  private final List<Polynomial> linearised;
  private final List<Map<Monomial, Double>> variances;

  private NearestCoefficients(Expanded model, List<Polynomial> whole, Optional<DataFile> data) {
    this.model = model;
    variables = model.variables();
    centre = new Centre(model, whole, data);
    writer = new JointWriter(model);
    logs = whole.stream().map(centre::dummyCoded).toList();
    linearised = new Linearisation(model, centre).linearise(logs);
    variances =
        IntStream.range(0, logs.size()).mapToObj(c -> model.variances(c, centre::centred)).toList();
  }

  /**
   * The repaired model. One that is compatible already stays as it is.
   *
   * @param data the data that the conditionals were fitted to, whose means are then the centre
   */
  public static Repair repair(ConditionalSet set, Optional<Path> data) {
    Expanded model = Expanded.of(set);
    if (model.hasParameters()) {
      throw new BadInputException(
          "free parameters cannot be pooled; check lists the constraints on them");
    }
    if (set.conditionals().stream()
        .anyMatch(c -> c.form() == Conditional.Form.LAMBDA && !c.pending().isEmpty())) {
      throw new NoAnswerException("a lambda over numbers has no coefficients to pool");
    }
    Optional<DataFile> columns = data.map(file -> DataFile.read(file, set.variables()));
    if (SymbolicCheck.run(
                model, Given.none(set.variables()), Compatibility.DEFAULT_TOLERANCE, false)
            .verdict()
        == Compatibility.Verdict.COMPATIBLE) {
      return new JointWriter(model)
          .unchanged()
          .finish("The conditionals were compatible already.", Map.of());
    }
    for (Conditional conditional : set.conditionals()) {
      if (conditional.hasZero() || conditional.marginalOver().length > 0) {
        throw new NoAnswerException(
            conditional.origin()
                + " has a zero or marginal_over, which --nearest can mend only in a model of finite"
                + " variables");
      }
    }
    List<Polynomial> whole =
        model
            .wholeLogs()
            .orElseThrow(() ->
                new NoAnswerException(
                    "a table is too large to be pooled with formulas; use --order instead"));
    return new NearestCoefficients(model, whole, columns).repair(data.isPresent());
  }

  private Repair repair(boolean atDataMeans) {
    List<Polynomial> centred = linearised.stream().map(centre::centred).toList();
    List<SharedTerm> shared = SharedTerm.of(model.set(), centred);
    Map<Monomial, Term> pooled = new LinkedHashMap<>();
    for (int c = 0; c < centred.size(); c++) {
      int[] block = block(c);
      centred
          .get(c)
          .only(term -> term.monomial().mentions(v -> Tables.indexOf(block, v) >= 0))
          .terms()
          .forEach(term -> pooled.put(term.monomial(), term));
    }
    Polynomial.Builder interactions = new Polynomial.Builder();
    for (SharedTerm term : shared) {
      pooled.put(term.monomial(), pool(term));
      if (Arrays.stream(term.monomial().variables())
              .filter(v -> !variables.get(v).covariate())
              .count()
          > 1) {
        interactions.add(Objects.requireNonNull(pooled.remove(term.monomial())));
      }
    }
    for (int c = 0; c < centred.size() && atDataMeans; c++) {
      passThroughMeans(c, pooled);
    }
    Polynomial.Builder own = new Polynomial.Builder();
    pooled.values().forEach(own::add);
    InteractionShrinkage shrinkage =
        new InteractionShrinkage(model, centre, own.build(), interactions.build());
    Polynomial kernel = shrinkage.kernel();
    recordStandardisedChanges(shared, kernel);
    String comment = "The conditionals of one joint, with the coefficients of shared terms pooled.";
    if (shrinkage.dropped() > 0) {
      writer.cost("finite_integral", "terms_dropped", shrinkage.dropped());
      comment +=
          "\nFor a finite integral, "
              + Words.count(shrinkage.dropped(), "interaction")
              + " had to go.";
    }
    if (shrinkage.factor() < 1) {
      writer.cost("finite_integral", "interactions_times", shrinkage.factor());
      comment +=
          "\nFor a finite integral, the interactions were multiplied by "
              + Words.number(shrinkage.factor())
              + ".";
    }
    int[] numbers =
        IntStream.range(0, variables.size()).filter(v -> !variables.get(v).isFinite()).toArray();
    return writer
        .conditionalsOf(new LogKernel(kernel, List.of()), List.of())
        .finish(comment, variables.values(numbers, centre.point()));
  }

  private Term pool(SharedTerm term) {
    // In the other conditionals, an effect modifier can leave some stratum nearly singular.
    if (term.monomial().variables().length > 2
        && term.coefficients().stream().anyMatch(stated -> stated.parts().isEmpty())) {
      return Term.of(term.monomial(), 0);
    }
    boolean hasStandardErrors =
        term.coefficients().stream().allMatch(stated -> variance(stated, term) > 0);
    double sum = 0;
    double size = 0;
    double weights = 0;
    for (StatedCoefficient stated : term.coefficients()) {
      double weight = hasStandardErrors ? 1 / variance(stated, term) : 1;
      sum += weight * stated.value();
      size += weight * stated.size();
      weights += weight;
    }
    return new Term(term.monomial(), sum / weights, size / weights);
  }

  private double variance(StatedCoefficient stated, SharedTerm term) {
    return variances.get(stated.conditional()).getOrDefault(term.monomial(), 0.0);
  }

  /**
   * A tangent lies below or above its curve, so a linearised normal mean is moved back to the data.
   */
  private void passThroughMeans(int conditional, Map<Monomial, Term> pooled) {
    int v = block(conditional)[0];
    boolean normal =
        model
            .set()
            .conditionals()
            .get(conditional)
            .family()
            .map(Family::name)
            .equals(Optional.of("normal"));
    if (normal
        && !linearised.get(conditional).terms().equals(logs.get(conditional).terms())
        && variables.get(v).domain() instanceof Range range) {
      Atom atom = new Atom.Coordinate(v, range);
      Term square = pooled.get(Monomial.of(atom, 2));
      if (square != null) {
        pooled.put(
            Monomial.of(atom, 1),
            Term.of(Monomial.of(atom, 1), -2 * centre.point()[v] * square.coefficient()));
      }
    }
  }

  /** Each conditional's largest move of a shared coefficient, in its own standard errors. */
  private void recordStandardisedChanges(List<SharedTerm> shared, Polynomial kernel) {
    Map<Monomial, Double> after = new HashMap<>();
    centre.centred(kernel).terms().forEach(term -> after.put(term.monomial(), term.coefficient()));
    for (SharedTerm term : shared) {
      for (StatedCoefficient stated : term.coefficients()) {
        if (variance(stated, term) > 0) {
          writer.cost(
              "standard_errors_moved",
              String.join(", ", variables.names(block(stated.conditional()))),
              Math.abs(after.getOrDefault(term.monomial(), 0.0) - stated.value())
                  / Math.sqrt(variance(stated, term)));
        }
      }
    }
  }

  private int[] block(int conditional) {
    return model.set().conditionals().get(conditional).block();
  }
}
