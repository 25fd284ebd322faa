package dev.jointly.internal.integrability;

import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.integrability.Propriety.Verdict;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.algebra.Term;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Searches for a proof. It first tries the two direct ones, {@link ConvergenceProof} and {@link
 * DivergenceProof}, and then steps that keep the answer and make the problem smaller.
 *
 * @param fixed the levels of the finite variables that the search has branched on
 */
record Prover(
    ProofScope scope,
    FeasibleStates states,
    ProofBudget budget,
    Map<Integer, Integer> fixed,
    int depth) {
  private static final int MAX_DEPTH = 64;
  static final String LIMIT = "the search for a proof reached its limit";

  /** A coefficient that cancels from beyond this size may have hidden a real one. */
  private static final double LARGEST_CANCELLED = 1e10;

  Prover(ProofScope scope, List<Factor> tables, ProofBudget budget) {
    this(scope, new FeasibleStates(tables, scope.variables().levels()), budget, Map.of(), 0);
  }

  Propriety start(Polynomial terms, int[] numeric) {
    if (numeric.length == 0) {
      return Propriety.proper("every variable is finite");
    }
    boolean code = terms.terms().stream().anyMatch(term -> term.monomial().hasCode());
    Propriety answer = decide(terms, numeric);
    if (answer.verdict() == Verdict.IMPROPER
        && terms.terms().stream().anyMatch(Term::hasLostSummand)
        && !divergesUnderPerturbation(terms, numeric)) {
      return Propriety.undecided(
          "the verdict turns on a term that is lost in rounding beside far larger ones");
    }
    return code && !answer.isDecided()
        ? Propriety.undecided("the tails and poles of Java code cannot be read from its terms")
        : answer;
  }

  /**
   * Whether the integral still diverges once the coefficients move a little. Which way helps a term
   * depends on the sign of its function, so they move along two lines, each in both directions.
   */
  boolean divergesUnderPerturbation(Polynomial sum, int[] numeric) {
    SplittableRandom random = new SplittableRandom(0);
    for (boolean seeded : new boolean[] {false, true}) {
      Polynomial.Builder step = new Polynomial.Builder();
      for (Term term : sum.terms()) {
        step.add(term.times(seeded ? random.nextGaussian() : Math.signum(term.coefficient())));
      }
      for (double size : new double[] {-1e-9, 1e-9}) {
        if (deeper().decide(sum.plus(step.build().times(size)), numeric).verdict()
            != Verdict.IMPROPER) {
          return false;
        }
      }
    }
    return true;
  }

  /** Why the integral diverges at all values of the parameters, if that can be shown. */
  Optional<String> divergenceOfFamily(Polynomial sum, int[] numeric) {
    Polynomial terms =
        sum.only(term -> term.isSignificant() && term.monomial().mentions(scope::isNumeric));
    return Component.of(terms, numeric, scope).stream()
        .map(this::divergenceOfFamily)
        .flatMap(Optional::stream)
        .findFirst();
  }

  private Optional<String> divergenceOfFamily(Component component) {
    Polynomial terms = component.terms();
    Stream<Propriety> answers =
        Arrays.stream(terms.variables()).noneMatch(scope::isParameter)
            ? Stream.of(decide(component))
            : Stream.of(false, true)
                .flatMap(scaled ->
                    GaussianBlock.find(terms, component.numeric(), scope, scaled).stream())
                .map(block -> block.verdict(scope));
    return answers
        .filter(answer -> answer.verdict() == Verdict.IMPROPER && states.allows(fixed))
        .map(Propriety::reason)
        .findFirst()
        .or(() ->
            new DivergenceProof(
                    terms,
                    new ConvergenceProof(terms, component.numeric(), scope),
                    scope,
                    budget.portion(),
                    this::allows)
                .find(component.numeric()));
  }

  Propriety decide(Polynomial sum, int[] numeric) {
    Polynomial terms =
        sum.only(term -> term.isSignificant() && term.monomial().mentions(scope::isNumeric));
    if (depth > MAX_DEPTH || !budget.spend(4L * terms.terms().size() + 20)) {
      return Propriety.undecided(LIMIT);
    }
    if (numeric.length == 0) {
      return Propriety.proper("nothing is left to diverge");
    }
    List<Component> components = Component.of(terms, numeric, scope);
    Propriety answer = all(components, this::decide);
    if (answer.verdict() == Verdict.PROPER && components.size() > 1) {
      return answer.after(
          "the variables fall into "
              + components.size()
              + " groups that each have a finite integral; in the first, ");
    }
    boolean lostInRounding =
        sum.terms().stream()
            .anyMatch(term ->
                !term.isSignificant()
                    && term.size() > LARGEST_CANCELLED
                    && term.monomial().mentions(scope::isNumeric));
    return answer.verdict() == Verdict.IMPROPER && lostInRounding
        ? Propriety.undecided("large coefficients cancel to within rounding; centre the variables")
        : answer;
  }

  /**
   * The verdict on a sum or product of integrals: the first improper one, else the first in doubt.
   */
  static <T> Propriety all(List<T> cases, Function<T, Propriety> decision) {
    Propriety answer = decision.apply(cases.getFirst());
    for (int i = 1; i < cases.size() && answer.verdict() != Verdict.IMPROPER; i++) {
      Propriety next = decision.apply(cases.get(i));
      answer =
          next.verdict() == Verdict.IMPROPER || (answer.isDecided() && !next.isDecided())
              ? next
              : answer;
    }
    return answer;
  }

  private Propriety decide(Component component) {
    Polynomial terms = component.terms();
    if (terms.terms().isEmpty() && scope.isUnbounded(component.numeric()[0])) {
      return diverging("the density is flat in " + scope.names(component.numeric()));
    }
    Optional<GaussianBlock> block = GaussianBlock.find(terms, component.numeric(), scope, false);
    Optional<Propriety> normal = block.map(found -> found.verdict(scope));
    if (normal.isPresent() && normal.get().verdict() == Verdict.IMPROPER) {
      return diverging(normal.get().reason());
    }
    if (normal.isPresent()
        && block.orElseThrow().variables().length == component.numeric().length) {
      return normal.get();
    }
    Reductions reductions = new Reductions(this, scope, budget);
    CaseSplits cases = new CaseSplits(this, scope, budget);
    // A large block that few functions of the others enter leaves a very small problem.
    Optional<GaussianBlock> large =
        block.filter(
            found -> found.linear().size() * found.linear().size() < found.variables().length);
    Optional<Propriety> reduced =
        large.flatMap(found -> reductions.without(found, component)).filter(Propriety::isDecided);
    if (reduced.isPresent()) {
      return reduced.get();
    }
    ConvergenceProof convergence = new ConvergenceProof(terms, component.numeric(), scope);
    if (convergence.holds()) {
      return Propriety.proper(convergence.grounds(component));
    }
    List<Supplier<Optional<Propriety>>> steps =
        List.of(
            () -> cases.mixture(component),
            () ->
                block
                    .filter(_ -> large.isEmpty())
                    .flatMap(found -> reductions.without(found, component)),
            () ->
                new DivergenceProof(terms, convergence, scope, budget.portion(), this::allows)
                    .find(component.numeric())
                    .map(Propriety::improper),
            () ->
                GaussianBlock.find(terms, component.numeric(), scope, true)
                    .flatMap(found -> reductions.scaled(found, component)),
            () -> reductions.relaxed(component),
            () -> cases.byLevels(component, convergence),
            () -> reductions.eliminated(component),
            () -> reductions.sheared(component),
            () -> cases.atCovariates(component));
    return steps.stream()
        .map(step -> step.get().filter(Propriety::isDecided))
        .filter(Optional::isPresent)
        .findFirst()
        .flatMap(found -> found)
        .orElseGet(() -> Propriety.undecided(convergence.obstacle()));
  }

  private boolean allows(Map<Integer, Integer> levels) {
    Map<Integer, Integer> both = new HashMap<>(fixed);
    both.putAll(levels);
    return states.allows(both);
  }

  Propriety diverging(String reason) {
    return states.allows(fixed)
        ? Propriety.improper(reason)
        : Propriety.undecided(reason + ", but that state may be impossible");
  }

  Prover deeper() {
    return new Prover(scope, states, budget, fixed, depth + 1);
  }
}
