package dev.jointly;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.compatibility.Assembler;
import dev.jointly.internal.compatibility.Assembly;
import dev.jointly.internal.compatibility.Checker;
import dev.jointly.internal.compatibility.OddsRatioDecomposition;
import dev.jointly.internal.io.ModelFile;
import dev.jointly.internal.io.UaiFile;
import dev.jointly.internal.model.AutoLogistic;
import dev.jointly.internal.model.AutoLogisticBuilder;
import dev.jointly.internal.model.AutoModel;
import dev.jointly.internal.model.AutoModelBuilder;
import dev.jointly.internal.model.BorrowedBuffer;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.ConditionalSetBuilder;
import dev.jointly.internal.model.FactorProduct;
import dev.jointly.internal.model.FactorProductBuilder;
import dev.jointly.internal.model.Lattice;
import dev.jointly.internal.model.Potts;
import dev.jointly.internal.model.Specification;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.quadrature.CheckedJoint;
import dev.jointly.model.FactorBuilder;
import dev.jointly.model.LatticeBuilder;
import dev.jointly.model.ModelBuilder;
import dev.jointly.model.NetworkBuilder;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.oddsratio.Decomposition;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A conditionally specified model. Immutable and safe to share between threads.
 *
 * <pre>{@code
 * Model model = Model.builder()
 *     .binary("rain", "wet")
 *     .of("rain").logit("-2 + 3*wet")
 *     .of("wet").given("rain").logit(s -> -1 + 3 * s.number("rain"))
 *     .build();
 * }</pre>
 *
 * <p>Wrong input raises {@link dev.jointly.error.BadInputException}, and what lies past a limit
 * raises {@link dev.jointly.error.NoAnswerException}.
 */
public final class Model {
  private final Specification specification;
  private final List<BorrowedBuffer> buffers;

  // These are pure functions of the specification, so a race only repeats some work.
  private volatile @Nullable Compatibility verdict;
  private volatile @Nullable Assembly joint;
  private volatile @Nullable CheckedJoint checked;

  private Model(Specification specification) {
    this.specification = specification;
    buffers = BorrowedBuffer.of(specification);
  }

  Specification specification() {
    requireIntact();
    return specification;
  }

  /** A remembered answer must not outlive the tables that it was found from. */
  private void requireIntact() {
    buffers.forEach(BorrowedBuffer::requireIntact);
  }

  CheckedJoint checkedJoint(ConditionalSet set, JointOptions options) {
    boolean plain = options.withAccuracy(1).equals(JointOptions.defaults().withAccuracy(1));
    CheckedJoint known = plain ? checked : null;
    if (known == null) {
      Given given = Given.of(set.variables(), options.given());
      known =
          CheckedJoint.of(
              set,
              options.order(),
              given,
              options.tolerance(),
              options.assumeCompatible(),
              options.assumeProper());
      if (plain) {
        checked = known;
      }
    }
    return known;
  }

  /** Reads a model file: YAML, JSON, or UAI with no evidence. */
  public static Model read(Path file) {
    return new Model(ModelFile.read(file));
  }

  /** Reads a UAI file together with its evidence. */
  public static Model readUai(Path file, Path evidence) {
    return new Model(UaiFile.read(file, evidence));
  }

  /** Starts a model of tables, formulas and lambdas. */
  public static ModelBuilder<Model> builder() {
    return new ConditionalSetBuilder<>(Model::new);
  }

  /** Starts a network of regressions, with one variable for each intercept. */
  public static NetworkBuilder<Model> network(double... intercepts) {
    return new AutoModelBuilder<>(intercepts, Model::new);
  }

  /** Starts an auto-logistic or a categorical lattice. */
  public static LatticeBuilder<Model> lattice(int rows, int cols) {
    return new AutoLogisticBuilder<>(rows, cols, Model::new);
  }

  /** Starts a factor graph: a product of tables, with no conditionals to check. */
  public static FactorBuilder<Model> factors() {
    return new FactorProductBuilder<>(Model::new);
  }

  /** The variables and covariates, in order. */
  public List<Variable> variables() {
    return specification.variables().list();
  }

  /** Whether it was declared as a lattice, so that its data are {@link Sites}. */
  public boolean isLattice() {
    return lattice().isPresent();
  }

  Optional<Lattice> lattice() {
    return switch (specification) {
      case AutoLogistic model -> model.lattice();
      case Potts model -> Optional.of(model.lattice());
      case ConditionalSet _, FactorProduct _ -> Optional.empty();
    };
  }

  /** The intercepts and slopes of a model that was declared as a network. */
  private Optional<AutoLogistic> slopes() {
    return switch (specification) {
      case AutoLogistic model -> Optional.of(model).filter(_ -> !isLattice());
      case ConditionalSet set -> set.network().map(AutoModel::network);
      case Potts _, FactorProduct _ -> Optional.empty();
    };
  }

  /** The parameter of a network's edge that is written with either end first. */
  Optional<String> edgeName(String written) {
    return slopes()
        .flatMap(network ->
            network
                .pair(written)
                .map(pair -> {
                  if (specification instanceof ConditionalSet set) {
                    set.network().orElseThrow().requireOneSlope(written, pair);
                  }
                  return network.edgeName(pair);
                }));
  }

  /** The network with further edges of slope 0, if any of these names is one that it lacks. */
  Optional<Model> withEdges(List<String> names) {
    return slopes()
        .flatMap(network -> network.withEdges(names))
        .map(larger ->
            new Model(
                specification instanceof ConditionalSet set
                    ? new AutoModel(larger, set.network().orElseThrow().variances())
                        .conditionals()
                        .withReference(set.reference())
                    : larger));
  }

  /** The same model with these levels in its reference point y⁰, and the defaults elsewhere. */
  public Model withReference(Map<String, String> levels) {
    return new Model(specification().withReference(Given.of(specification.variables(), levels)));
  }

  /** Whether a joint exists, at the default tolerance and for all values of the covariates. */
  public Compatibility check() {
    requireIntact();
    Compatibility known = verdict;
    if (known == null) {
      known = Checker.check(specification, Compatibility.DEFAULT_TOLERANCE);
      verdict = known;
    }
    return known;
  }

  /** As {@link #check()}, with a tolerance: absolute for tables, and relative for coefficients. */
  public Compatibility check(double tolerance) {
    return tolerance == Compatibility.DEFAULT_TOLERANCE
        ? check()
        : Checker.check(specification(), tolerance);
  }

  /** As {@link #check(double)}, with some covariates or parameters set. */
  public Compatibility check(Map<String, String> given, double tolerance) {
    return check(JointOptions.defaults().withGiven(given).withTolerance(tolerance));
  }

  /**
   * As {@link #check(Map, double)}, from the options' given values, tolerance and trust in
   * compatibility.
   */
  public Compatibility check(JointOptions options) {
    return options.given().isEmpty() && !options.assumeCompatible()
        ? check(options.tolerance())
        : Checker.check(
            specification(), options.given(), options.tolerance(), options.assumeCompatible());
  }

  /** Each conditional's odds ratio function and its density at y⁰, in model order. */
  public List<Decomposition> decompose() {
    return decompose(Map.of());
  }

  /** As {@link #decompose()}, with a value for each covariate. */
  public List<Decomposition> decompose(Map<String, String> covariates) {
    return OddsRatioDecomposition.of(specification(), covariates);
  }

  /**
   * A finite model's joint, unnormalised and conditioned on given values.
   *
   * @param order variables, most trusted first, to ask for Theorem 1's partially compatible joint;
   *     if it is empty, the model must have exactly one joint
   * @param given levels of variables, and a value for every covariate
   * @param tolerance conflicts within it are accepted
   * @throws dev.jointly.error.NoJointException if the conditionals conflict, or the given values
   *     are impossible
   * @throws dev.jointly.error.NoAnswerException if there are many joints, or the check is undecided
   */
  Assembly assemble(List<String> order, Map<String, String> given, double tolerance) {
    if (specification() instanceof ConditionalSet set && !set.isFinite()) {
      throw new BadInputException("only a finite model has a factor graph; use Jointly.joint");
    }
    boolean plain =
        order.isEmpty() && given.isEmpty() && tolerance == Compatibility.DEFAULT_TOLERANCE;
    Assembly assembly = plain ? joint : null;
    if (assembly == null) {
      assembly = Assembler.assemble(specification, order, given, tolerance, () -> check(tolerance));
      if (plain) {
        joint = assembly;
      }
    }
    return assembly;
  }
}
