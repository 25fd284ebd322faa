package dev.jointly.bench;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import dev.jointly.BayesianModel;
import dev.jointly.Jointly;
import dev.jointly.McmcOptions;
import dev.jointly.Posterior;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.mcmc.Summary;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.Map;

/**
 * Rows that set a Bayesian fit beside Stan's, or beside itself on ten times the rows. Jointly's
 * time is that of the whole process during a warm call, with the search for the mode, the warm-up
 * and the diagnostics. Stan's has no search and no diagnostics.
 */
final class Race {
  /** Means must agree within so many Monte Carlo standard errors. */
  private static final double AGREEMENT = 5;

  private static final double SECONDS = 4;
  private static final int MIN_CALLS = 8;

  private record Cost(Posterior posterior, double seconds, double bytes) {}

  private Race() {}

  static void besideStan(String title) {
    Report.table(title + ": lowest bulk ESS per CPU second", "Work", "Jointly", "Stan", "Speed-up");
  }

  /** A row of {@link #besideStan(String)}. Stan's quantities must have Jointly's names. */
  static void row(
      String work, Jointly jointly, BayesianModel model, McmcOptions options, Sample stan) {
    Cost own = cheapest(jointly, model, options);
    Map<String, Summary> other = stan.summaries();
    other.forEach(
        (name, theirs) -> requireAgreement(work, name, own.posterior.parameter(name), theirs));
    double ownRate = lowestEss(own.posterior.parameters()) / own.seconds;
    double otherRate = lowestEss(other) / stan.seconds();
    Report.row(
        work, Amounts.count(ownRate), Amounts.count(otherRate), Report.ratio(ownRate / otherRate));
  }

  static void scaling(String title) {
    Report.table(
        title + ": ten times the rows", "Work", "CPU time", "Growth", "Allocated", "Growth");
  }

  /** A row of {@link #scaling(String)}. */
  static void row(
      String work, Jointly jointly, BayesianModel small, BayesianModel large, McmcOptions options) {
    Cost more = cheapest(jointly, large, options);
    Cost less = cheapest(jointly, small, options);
    Report.row(
        work,
        Amounts.time(less.seconds) + " → " + Amounts.time(more.seconds),
        growth(more.seconds / less.seconds),
        Amounts.bytes(less.bytes) + " → " + Amounts.bytes(more.bytes),
        growth(more.bytes / less.bytes));
  }

  /** With a decimal, since 11.4 must not pass for 11. */
  private static String growth(double ratio) {
    return String.format(Locale.ROOT, "%.1f×", ratio);
  }

  /** A ratio means nothing unless both sides drew from the same posterior. */
  private static void requireAgreement(String work, String name, Summary own, Summary other) {
    double error = own.sd() * Math.sqrt(1 / own.ess() + 1 / other.ess());
    double gap = Math.max(Math.abs(own.mean() - other.mean()), Math.abs(own.sd() - other.sd()) / 2);
    if (!(gap <= AGREEMENT * error)) {
      throw new IllegalStateException(
          "%s: for %s Stan gave %s, and Jointly %s".formatted(work, name, other, own));
    }
  }

  private static double lowestEss(Map<String, Summary> summaries) {
    return summaries.values().stream().mapToDouble(Summary::ess).min().orElseThrow();
  }

  /** The process's clock ticks coarsely, so short calls are timed several at once. */
  private static Cost cheapest(Jointly jointly, BayesianModel model, McmcOptions options) {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    long start = system.getProcessCpuTime();
    Cost best = new Cost(jointly.fit(model, options), Double.POSITIVE_INFINITY, 0);
    for (int turn = 1; turn < MIN_CALLS || seconds(system, start) < SECONDS; turn++) {
      long before = system.getProcessCpuTime();
      long allocated = threads.getTotalThreadAllocatedBytes();
      int calls = 0;
      do {
        jointly.fit(model, options);
        calls++;
      } while (seconds(system, before) < SECONDS / 10);
      double seconds = seconds(system, before) / calls;
      if (seconds < best.seconds) {
        double bytes = (double) (threads.getTotalThreadAllocatedBytes() - allocated) / calls;
        best = new Cost(best.posterior, seconds, bytes);
      }
    }
    return best;
  }

  private static double seconds(OperatingSystemMXBean system, long since) {
    return (double) (system.getProcessCpuTime() - since) / 1e9;
  }
}
