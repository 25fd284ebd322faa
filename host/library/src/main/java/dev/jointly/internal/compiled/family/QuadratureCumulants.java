package dev.jointly.internal.compiled.family;

import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.error.Remedy;
import dev.jointly.internal.compatibility.Expanded;
import dev.jointly.internal.compatibility.KernelIntegral;
import dev.jointly.internal.compatibility.LogKernel;
import dev.jointly.internal.compatibility.SymbolicCheck;
import dev.jointly.internal.integrability.Propriety;
import dev.jointly.internal.model.ConditionalSet;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.quadrature.CheckedJoint;
import dev.jointly.internal.quadrature.Integral;
import dev.jointly.internal.quadrature.StatisticMoments;
import dev.jointly.internal.symbolic.algebra.Algebra;
import dev.jointly.internal.symbolic.algebra.Monomial;
import dev.jointly.internal.symbolic.algebra.Polynomial;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Call;
import dev.jointly.internal.symbolic.expression.Expression.Constant;
import dev.jointly.internal.symbolic.expression.Expression.Power;
import dev.jointly.internal.symbolic.expression.Expression.Product;
import dev.jointly.internal.symbolic.expression.Expression.Sum;
import dev.jointly.internal.symbolic.expression.ExpressionWriter;
import dev.jointly.internal.symbolic.expression.MathFunction;
import dev.jointly.internal.symbolic.expression.Rewrite;
import dev.jointly.variable.Range;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cumulant function by quadrature, which takes the moments on the nodes of the integral. The
 * kernel may have a remainder r(y; θ) that is no sum of statistics. Its first derivatives then join
 * the score, and the means of its first and second derivatives go straight to the tape.
 */
final class QuadratureCumulants implements CumulantFunction {
  /** With more statistics than this, a failure is not narrowed down to some of them. */
  private static final int MAX_SUSPECTS = 50;

  private final FamilyKernel kernel;
  private final int[] integrated;
  private final List<Monomial> statistics;
  private final int[] parametric;
  private final SmoothFunction remainder;
  private final Integration settings;

  /** Whether the integral must be shown to be finite for each member. */
  private final boolean unproved;

  /** One member's kernel, with the values of all that is not integrated in it. */
  private record Member(
      Algebra algebra, Given given, List<Polynomial> statistics, Polynomial rest) {
    Polynomial terms(double[] c) {
      Polynomial.Builder sum = new Polynomial.Builder().add(rest, 1);
      for (int m = 0; m < c.length; m++) {
        sum.add(statistics.get(m), c[m]);
      }
      return sum.build().significant().only(term -> term.monomial().size() > 0);
    }
  }

  /** Only the {@code parametric} statistics have coefficients that depend on θ. */
  QuadratureCumulants(
      FamilyKernel kernel,
      int[] integrated,
      List<Monomial> statistics,
      int[] parametric,
      Polynomial remainder,
      Integration settings) {
    this.kernel = kernel;
    this.integrated = integrated;
    this.statistics = statistics;
    this.parametric = parametric;
    this.remainder = new SmoothFunction(remainder.expression(), kernel.variables());
    this.settings = settings;
    // A part of a finite integral is finite, and callers examine the whole joint first.
    unproved =
        integrated.length == kernel.modelled().length
            && !SymbolicCheck.areIndependentFamilies(kernel.model());
  }

  private Member member(double[] point) {
    // An algebra remembers each function that it has met, so members do not share one.
    Algebra algebra = new Algebra(kernel.variables());
    double[] known = Arrays.copyOf(point, kernel.variables().size());
    IntStream.of(integrated).forEach(v -> known[v] = Double.NaN);
    return new Member(
        algebra,
        new Given(known),
        statistics.stream().map(statistic -> algebra.expand(statistic.expression())).toList(),
        algebra.expand(Rewrite.fix(remainder.formula(), v -> known[v])));
  }

  /** The conditionals with numbers for the parameters and covariates. */
  private ConditionalSet conditionals(Given given) {
    double[] setting = given.point().clone();
    IntStream.of(kernel.modelled()).forEach(v -> setting[v] = Double.NaN);
    return kernel.model().set().at(new Given(setting));
  }

  @Override
  public Moments at(double[] c, Tape tape, double weight, @Nullable Scores scores) {
    Member member = member(tape.point());
    requireFinite(member, c);
    Polynomial terms = member.terms(c);
    double[] reference = member.given.point().clone();
    IntStream.of(integrated).forEach(v -> reference[v] = kernel.anchor()[v]);
    ConditionalSet set = conditionals(member.given);
    Integral integral =
        new Integral(
            new CheckedJoint(
                Expanded.of(set, member.algebra),
                member.given,
                LogKernel.order(set, List.of()),
                reference,
                Optional.empty(),
                new LogKernel(terms, List.of())),
            settings.accuracy(),
            settings.assumeProper());
    double[] means = new double[c.length];
    Integral.Normaliser normaliser =
        tape.order() == Tape.Order.VALUE
            ? integral.normaliser(settings.engine())
            : differentiate(integral, means, tape, weight, scores);
    tape.ranOn(normaliser.backend());
    double atReference = member.rest.at(reference);
    for (int m = 0; m < c.length; m++) {
      atReference += c[m] == 0 ? 0 : c[m] * statistics.get(m).at(reference);
    }
    return new Moments(normaliser.logZ() + atReference, means, normaliser.error());
  }

  private Integral.Normaliser differentiate(
      Integral integral, double[] means, Tape tape, double weight, @Nullable Scores scores) {
    List<Expression> wanted = new ArrayList<>();
    IntStream.of(parametric).forEach(m -> wanted.add(statistics.get(m).expression()));
    wanted.addAll(remainder.partials());
    int firstOrder = wanted.size();
    // The covariance is taken of the statistics or of the score, whichever has fewer components.
    int ofScore = scores != null && tape.dimension() < firstOrder ? tape.dimension() : 0;
    SparseVector[] jacobian = new SparseVector[firstOrder];
    if (scores != null) {
      Arrays.setAll(
          jacobian,
          i ->
              i < parametric.length
                  ? scores.jacobian()[parametric[i]]
                  : tape.tangent(remainder.arguments()[i - parametric.length]));
      wanted.addAll(0, score(wanted, jacobian, ofScore));
    }
    if (tape.order() == Tape.Order.HESSIAN) {
      requireHessian();
      remainder.secondPartials().forEach(entry -> wanted.add(entry.formula()));
    }
    int covariances = scores == null ? 0 : ofScore > 0 ? ofScore : firstOrder;
    StatisticMoments moments = integral.moments(wanted, covariances, settings.engine());
    double[] all = Arrays.copyOfRange(moments.means(), ofScore, wanted.size());
    for (int i = 0; i < parametric.length; i++) {
      means[parametric[i]] = all[i];
    }
    tape.addDerivatives(
        remainder,
        weight,
        Arrays.copyOfRange(all, parametric.length, firstOrder),
        Arrays.copyOfRange(all, firstOrder, all.length));
    if (scores != null && ofScore > 0) {
      scores.add(weight, moments.covariance());
    } else if (scores != null) {
      new Scores(jacobian, scores.covariance()).add(weight, a -> moments.covariance()[a]);
    }
    return moments.normaliser();
  }

  /** The first components of D′T. */
  private static List<Expression> score(List<Expression> t, SparseVector[] jacobian, int count) {
    List<List<Expression>> sums =
        Stream.<List<Expression>>generate(ArrayList::new).limit(count).toList();
    for (int m = 0; m < jacobian.length && count > 0; m++) {
      for (int i = 0; i < jacobian[m].indices().length; i++) {
        sums.get(jacobian[m].indices()[i])
            .add(new Product(List.of(new Constant(jacobian[m].values()[i]), t.get(m))));
      }
    }
    return sums.stream().map(Rewrite::sum).toList();
  }

  /** Where a corner moves with θ, the second derivative has a point mass that no node would see. */
  private void requireHessian() {
    Optional<Call> corner = movingCorners(remainder.formula(), power -> power > 1).findFirst();
    if (corner.isPresent()) {
      throw new NoAnswerException(
          "there is no exact Hessian, since the corner of %s moves with the parameters"
              .formatted(ExpressionWriter.write(corner.get(), kernel.variables())));
    }
  }

  /** Whether the second derivative has a point mass or a pole that moves with θ. */
  boolean hasMovingCorner() {
    return movingCorners(remainder.formula(), power -> power >= 2).findAny().isPresent();
  }

  /** The absolute values whose roots move with θ, but for those under a power that smooths them. */
  private Stream<Call> movingCorners(Expression formula, DoublePredicate smooths) {
    if (formula instanceof Call call
        && call.function() == MathFunction.ABS
        && hasMovingRoot(call.argument())) {
      return Stream.of(call);
    }
    List<Expression> parts =
        switch (formula) {
          case Power(Call(MathFunction function, Expression x), Constant(double power))
              when function == MathFunction.ABS && smooths.test(power) ->
              List.of(x);
          case Power power -> List.of(power.base(), power.exponent());
          case Sum sum -> sum.terms();
          case Product product -> product.factors();
          case Call call -> List.of(call.argument());
          default -> List.of();
        };
    return parts.stream().flatMap(part -> movingCorners(part, smooths));
  }

  private boolean hasMovingRoot(Expression x) {
    int[] scope = x.variables();
    return x instanceof Product product
        ? product.factors().stream().anyMatch(this::hasMovingRoot)
        : IntStream.of(scope).anyMatch(kernel::isParameter)
            && IntStream.of(Tables.shared(scope, integrated))
                .anyMatch(v -> kernel.variables().get(v).domain() instanceof Range r && !r.whole());
  }

  @Override
  public void requireFinite(double[] c, double[] point) {
    requireFinite(member(point), c);
  }

  private void requireFinite(Member member, double[] c) {
    if (!unproved) {
      return;
    }
    Propriety found = propriety(member, c);
    if (found.verdict() == Propriety.Verdict.UNDECIDED) {
      // Another conditional may spell a term so that the proof succeeds.
      found = KernelIntegral.of(Expanded.of(conditionals(member.given)), integrated).integral();
    }
    if (found.verdict() == Propriety.Verdict.IMPROPER) {
      throw new NoJointException(
          "No joint exists%s: the integral diverges, since %s."
              .formatted(suspects(member, c), found.reason()));
    }
    if (found.verdict() == Propriety.Verdict.UNDECIDED && !settings.assumeProper()) {
      throw new NoAnswerException(
          Message.of(
              "The integral is not proved to be finite%s: %s. Pass %s if you know that it is.",
              suspects(member, c), found.reason(), Remedy.ASSUME_PROPER));
    }
  }

  private Propriety propriety(Member member, double[] c) {
    return Propriety.of(member.terms(c), List.of(), member.algebra, integrated);
  }

  /** The parameters of each term that would leave a finite integral if it were 0 or reversed. */
  private String suspects(Member member, double[] c) {
    Set<Monomial> decisive = new HashSet<>();
    for (int m : parametric.length <= MAX_SUSPECTS ? parametric : new int[0]) {
      for (double other : new double[] {0, c[m] == 0 ? -1 : -c[m]}) {
        double[] changed = c.clone();
        changed[m] = other;
        if (propriety(member, changed).verdict() == Propriety.Verdict.PROPER) {
          decisive.add(statistics.get(m));
        }
      }
    }
    return kernel.at(
        member.given.point(),
        term ->
            decisive.isEmpty()
                ? term.mentions(v -> kernel.variables().get(v).isIntegrated())
                : decisive.contains(term.only(atom -> kernel.isModelled(atom.variable()))));
  }
}
