package dev.jointly.internal.fit;

import dev.jointly.error.BadInputException;
import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.error.Remedy;
import dev.jointly.fit.Fit;
import dev.jointly.internal.compiled.LogLinearModel;
import dev.jointly.internal.compiled.LogPartition;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.io.DataTable;
import dev.jointly.internal.numerics.DensePreconditioner;
import dev.jointly.internal.numerics.Maximiser;
import dev.jointly.internal.numerics.Penalty;
import dev.jointly.internal.numerics.Preconditioner;
import dev.jointly.internal.numerics.Vectors;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Fits the Ising model, or with more than two values the semiparametric odds-ratio model. */
public final class NetworkFit {
  /** The most parameters of an exact fit, whose information is a dense matrix. */
  private static final int MAX_EXACT = 4000;

  private static final int USUAL_GRADIENTS = 15;

  /** As a preconditioner, the exact information saves about so many gradients. */
  private static final int CHEAP_INFORMATION = 16;

  private static final Message EXACT_ADVICE =
      Message.of("use %s, or a sparse %s", Remedy.USE_PSEUDO_LIKELIHOOD, Remedy.NAME_EDGES);

  private final NetworkData data;
  private final Pairwise model;
  private final List<String> names;
  private final Penalty penalty;
  private final double ridge;
  private final double lasso;
  private final List<String> notes;

  /**
   * Prepares a fit.
   *
   * @param kept the columns that are never taken for identifiers
   * @param graph the edges, as pairs of names; every pair if it is empty
   */
  public NetworkFit(
      DataTable table,
      Set<String> kept,
      Optional<List<List<String>>> graph,
      double ridge,
      double lasso) {
    this.ridge = ridge;
    this.lasso = lasso;
    data = NetworkData.of(table, kept, graph, ridge + lasso > 0);
    model = data.model();
    names = data.names();
    notes = new ArrayList<>(table.notes());
    penalty = Penalty.none(model.size());
    Arrays.fill(penalty.ridge(), model.edgeTerm(0), model.size(), ridge);
    Arrays.fill(penalty.lasso(), model.edgeTerm(0), model.size(), lasso);
    for (int v = 0; v < model.variables(); v++) {
      Item item = data.items().get(v);
      if (item.isConstant()) {
        penalty.ridge()[model.term(v, 1)] = ridge + lasso;
        notes.add(
            item.name()
                + " is constant, so its edges are 0, and its intercept has a ridge penalty.");
      }
    }
    // These edges would otherwise stand in for the penalised intercept. No gradient exceeds twice
    // the number of rows, so this weight holds them at 0.
    constantEdges().forEach(t -> penalty.lasso()[t] = 4.0 * table.rows());
    List<String> graded = data.items().stream().filter(i -> !i.isBinary()).map(Item::name).toList();
    if (!graded.isEmpty()) {
      notes.add(
          "More than two values, each with a parameter of its own: %s."
              .formatted(Words.list(graded)));
    }
    notes.addAll(FitResult.emptyCells(table.rows() - data.patterns().rows(), 0));
    if (lasso > 0) {
      notes.add("The lasso selects edges, so there are no standard errors.");
    } else if (ridge > 0) {
      notes.add("The standard errors are those of the penalised fit, and ignore its bias.");
    }
  }

  /** The terms of the edges that touch a constant column. */
  private IntStream constantEdges() {
    BitSet constant = new BitSet();
    IntStream.range(0, model.variables())
        .forEach(v -> constant.set(v, data.items().get(v).isConstant()));
    return IntStream.range(0, model.edges())
        .filter(e -> constant.get(model.first()[e]) || constant.get(model.second()[e]))
        .map(model::edgeTerm);
  }

  /** By exact maximum likelihood. */
  public Fit exact(ContractionEngine engine) {
    Patterns rows = data.patterns();
    List<String> unseen = data.unseenEdges();
    if (ridge + lasso == 0) {
      if (!unseen.isEmpty()) {
        throw new NoJointException(
            "there is no estimate of %s, since no row has a value in both columns; name the other edges with --graph, or %s"
                .formatted(Words.list(unseen), NetworkData.PENALTY_ADVICE));
      }
      data.requireFullTables(rows);
    } else if (!unseen.isEmpty()) {
      notes.add(
          "No row has a value in both columns of %s, so the penalty decides there, and not the data."
              .formatted(Words.list(unseen)));
    }
    if (model.size() > MAX_EXACT) {
      throw new NoAnswerException(
          Message.of(
              "the network has %s parameters, and an exact fit may have %s; %s",
              model.size(), MAX_EXACT, EXACT_ADVICE));
    }
    Budget budget = new Budget(engine, EXACT_ADVICE);
    Independence independence = new Independence(model, rows, penalty);
    LogLinearModel compiled = model.compile(names, budget.engine());
    ExactLikelihood likelihood = new ExactLikelihood(budget, compiled, rows);
    double informationCost =
        budget.admit(
            compiled.graph(),
            USUAL_GRADIENTS,
            () -> likelihood.informationCost(independence.estimate()));
    Maximiser maximiser = new Maximiser(likelihood, penalty, this::unbounded);
    double[] start = start(budget, independence);
    Optional<double[][]> curvature =
        informationCost <= CHEAP_INFORMATION
            ? Optional.of(likelihood.completeInformation(start))
            : sampleCovariance(rows);
    Maximiser.Maximum maximum =
        maximiser.maximise(start, preconditioner(curvature).orElse(independence));
    notes.addAll(FitResult.emptyCells(0, rows.only(false).rows()));
    if (rows.only(false).rows() > 0) {
      notes.add(FitResult.severalMaxima("Some cells are empty"));
    }
    LogPartition.Evaluation fitted = likelihood.sums(maximum.theta());
    double degrees = 0;
    for (int t = 0; t < model.size(); t++) {
      boolean dropped = penalty.lasso()[t] > 0 && maximum.theta()[t] == 0;
      degrees += dropped ? 0 : 1 - penalty.ridge()[t] * maximum.variances()[t];
    }
    return fit(
        maximum.theta(),
        maximum.variances(),
        Optional.of(FitResult.likelihood(maximum.value(), fitted.logZ(), degrees, rows.rows())),
        OptionalDouble.empty(),
        rows.rows(),
        margins(fitted.gradient()));
  }

  /** By joint pseudo-likelihood, with sandwich standard errors. */
  public Fit pseudo(ContractionEngine engine) {
    Patterns rows = data.patterns().only(true);
    int incomplete = data.patterns().rows() - rows.rows();
    if (rows.rows() == 0) {
      throw new BadInputException("pseudo-likelihood needs complete rows, and there are none");
    }
    if (incomplete > 0) {
      notes.add(
          "Pseudo-likelihood needs complete rows, so it leaves out %s with empty cells."
              .formatted(Words.count(incomplete, "row")));
    }
    if (ridge + lasso == 0) {
      data.requireFullTables(rows);
    }
    NetworkPseudoLikelihood objective =
        new NetworkPseudoLikelihood(new Budget(engine, NetworkData.PENALTY_ADVICE), model, rows);
    Independence independence = new Independence(model, rows, penalty);
    Maximiser.Maximum maximum =
        new Maximiser(objective, penalty, this::unbounded)
            .maximise(independence.estimate(), independence);
    double[] variances = maximum.variances().clone();
    if (lasso == 0 && maximum.curvature().isPresent()) {
      double[][] meat = objective.scoreCovariance(maximum.theta());
      DensePreconditioner curvature = maximum.curvature().get();
      Arrays.setAll(variances, t -> curvature.variance(Vectors.unit(variances.length, t), meat));
    } else if (lasso == 0) {
      notes.add(
          "There are no standard errors with more than %s parameters."
              .formatted(NetworkPseudoLikelihood.MAX_WITH_ERRORS));
    }
    return fit(
        maximum.theta(),
        variances,
        Optional.empty(),
        OptionalDouble.of(maximum.value()),
        rows.rows(),
        List.of());
  }

  /**
   * N times the terms' sample covariance, which needs no sum and is near a good fit's information.
   */
  private Optional<double[][]> sampleCovariance(Patterns rows) {
    Patterns complete = rows.only(true);
    if (complete.list().size() < 3 * model.size()) {
      return Optional.empty();
    }
    double[][] sampleCovariance = new double[model.size()][model.size()];
    double[] totals = new double[model.size()];
    double share = (double) rows.rows() / complete.rows();
    for (Patterns.Pattern row : complete.list()) {
      double[] terms = model.terms(row.state());
      Vectors.add(totals, row.count(), terms);
      Vectors.addOuter(sampleCovariance, share * row.count(), terms, terms);
    }
    Vectors.addOuter(sampleCovariance, -share / complete.rows(), totals, totals);
    return Optional.of(sampleCovariance);
  }

  private Optional<Preconditioner> preconditioner(Optional<double[][]> curvature) {
    return curvature
        .map(matrix -> DensePreconditioner.of(penalty.addRidge(matrix)))
        .filter(dense -> dense.factor().isPositiveDefinite())
        .map(Preconditioner.class::cast);
  }

  /**
   * Near the pseudo-likelihood estimate, which a slight ridge keeps finite. It is itself a fraction
   * of a standard error off in each parameter, so coming nearer would gain nothing.
   */
  private double[] start(Budget budget, Independence independence) {
    Patterns complete = data.patterns().only(true);
    if (2 * complete.rows() < data.patterns().rows()) {
      return independence.estimate();
    }
    // Each edge is in two conditionals, so the same shrinkage takes twice the penalty.
    Penalty doubled =
        new Penalty(
            DoubleStream.of(penalty.ridge()).map(r -> 2 * r + 0.01).toArray(),
            DoubleStream.of(penalty.lasso()).map(l -> 2 * l).toArray());
    return new Maximiser(
            new NetworkPseudoLikelihood(budget, model, complete), doubled, this::unbounded)
        .approach(independence.estimate(), independence, Math.max(1, model.size() / 10.0));
  }

  private List<Fit.Share> margins(double[] fitted) {
    List<Fit.Share> margins = new ArrayList<>();
    for (int v = 0; v < model.variables(); v++) {
      double[] counts = data.patterns().counts(v, model.levels(v));
      double total = DoubleStream.of(counts).sum();
      for (int level = 1; level < counts.length; level++) {
        int t = model.term(v, level);
        margins.add(new Fit.Share(names.get(t), counts[level] / total, fitted[t]));
      }
    }
    return margins;
  }

  private Fit fit(
      double[] theta,
      double[] variances,
      Optional<Fit.Likelihood> likelihood,
      OptionalDouble pseudo,
      int rows,
      List<Fit.Share> margins) {
    Map<String, Fit.Estimate> parameters = new LinkedHashMap<>();
    double[] estimates = new double[theta.length];
    // The penalty is all the information that there is on these.
    constantEdges().forEach(t -> variances[t] = 1 / ridge);
    for (int t = 0; t < theta.length; t++) {
      estimates[t] = theta[t] / data.unit(t);
      double se = lasso > 0 ? Double.NaN : Math.sqrt(variances[t]) / data.unit(t);
      parameters.put(names.get(t), new Fit.Estimate(estimates[t], se));
    }
    Map<String, String> ones = new LinkedHashMap<>();
    data.items().stream()
        .filter(Item::isBinary)
        .forEach(i -> ones.put(i.name(), i.values().get(1)));
    NetworkFile file =
        new NetworkFile(data.items(), model, estimates, FitResult.heading(pseudo, penalties()));
    return new FitResult(
        parameters,
        likelihood,
        pseudo,
        Map.of(),
        rows,
        ones,
        margins,
        notes,
        picture(theta),
        file::write);
  }

  private List<String> penalties() {
    List<String> penalties = new ArrayList<>();
    if (ridge > 0) {
      penalties.add("a ridge penalty of " + Words.number(ridge));
    }
    if (lasso > 0) {
      penalties.add("a lasso penalty of " + Words.number(lasso));
    }
    return penalties;
  }

  private FitPlotData picture(double[] theta) {
    return new FitPlotData.Network(
        data.items().stream().map(Item::name).toList(),
        IntStream.range(0, model.edges())
            .filter(e -> theta[model.edgeTerm(e)] != 0)
            .mapToObj(e ->
                new FitPlotData.Link(model.first()[e], model.second()[e], theta[model.edgeTerm(e)]))
            .toList());
  }

  private NoJointException unbounded(double[] direction) {
    return new NoJointException(
        "there is no finite estimate: the data put no bound on %s; %s"
            .formatted(
                Words.list(Maximiser.involved(direction, names)),
                ridge + lasso > 0
                    ? "raise the penalty, or use --exclude"
                    : NetworkData.PENALTY_ADVICE));
  }
}
