package dev.jointly.bench;

import static dev.jointly.internal.engine.schedule.Amounts.time;

import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Times jobs beside their yardsticks and the machine's limit, and lists them by their gaps. */
final class Gaps {
  static final double TURN_SECONDS = 0.25;
  private static final int TURNS = 3;

  /** Work that is longer than this many seconds is not repeated. */
  private static final double LONG = 3;

  /** The gap is the time taken over the time allowed, and is NaN where nothing is asked. */
  private record Row(double gap, String[] cells) {}

  private final List<String> launcher;
  private final List<String> flags;
  private final Pattern only;
  private final List<Row> rows = new ArrayList<>();
  private final Map<Integer, Double> peaks = new HashMap<>();
  private double bandwidth;

  /** Without a launcher no command is timed. */
  Gaps(List<String> launcher, List<String> flags, Pattern only) {
    this.launcher = launcher;
    this.flags = flags;
    this.only = only;
  }

  boolean wants(String name) {
    return only.matcher(name).find();
  }

  /** Times a job and its yardsticks in turns, and returns the call's seconds. */
  double add(Job job) {
    if (!wants(job.name) || (job.wholeProcess && launcher.isEmpty())) {
      return Double.NaN;
    }
    double call = Timing.warm(job.call);
    double[] others = new double[job.yardsticks.size()];
    Arrays.fill(others, Double.POSITIVE_INFINITY);
    for (int turn = 0; turn < (call < LONG ? TURNS : 1); turn++) {
      call = Math.min(call, Timing.fastest(job.call, TURN_SECONDS));
      for (int k = 0; k < others.length; k++) {
        others[k] = Math.min(others[k], job.yardsticks.get(k).seconds().getAsDouble());
      }
    }
    double limit = limit(job, call);
    double process = job.command.isEmpty() || launcher.isEmpty() ? Double.NaN : process(job);
    double gap = job.share > 0 ? call * job.share / limit : Double.NaN;
    StringJoiner beside = new StringJoiner("; ");
    for (int k = 0; k < others.length; k++) {
      Job.Yardstick yardstick = job.yardsticks.get(k);
      double ratio = (job.wholeProcess ? process : call) / others[k];
      double own = ratio / yardstick.factor();
      gap = Double.isNaN(gap) || own > gap ? own : gap;
      beside.add(describe(yardstick, others[k], ratio));
    }
    if (!job.remark.isEmpty()) {
      beside.add(job.remark);
    }
    String wanted = job.share > 0 ? " (aim " + Report.percent(job.share) + ")" : "";
    String[] cells = {
      Double.isNaN(gap) ? "" : String.format(Locale.ROOT, "%.2f", gap),
      job.name,
      time(call),
      Double.isNaN(process) ? "" : time(process),
      beside.toString(),
      limit > 0 ? Report.percent(limit / call) + wanted : ""
    };
    System.err.println(String.join(" | ", cells));
    rows.add(new Row(gap, cells));
    return call;
  }

  private static String describe(Job.Yardstick yardstick, double seconds, double ratio) {
    boolean faster = yardstick.factor() <= 1;
    return "%s %s: %s as %s (aim %s)"
        .formatted(
            yardstick.name(),
            time(seconds),
            Report.ratio(faster ? 1 / ratio : ratio),
            faster ? "fast" : "long",
            Amounts.count(faster ? 1 / yardstick.factor() : yardstick.factor()));
  }

  /** The peak is measured again beside each job that is held to it, since a shared host drifts. */
  private double limit(Job job, double seconds) {
    if (job.bytes > 0) {
      bandwidth = bandwidth > 0 ? bandwidth : Peak.bandwidth();
      return job.bytes / bandwidth;
    }
    if (job.operations > 0 && (job.share > 0 || !peaks.containsKey(job.threads))) {
      peaks.put(job.threads, Peak.measure(job.threads, Math.clamp(seconds, 0.05, 1)));
    }
    return job.operations / peaks.getOrDefault(job.threads, 1.0);
  }

  /** The seconds of a whole process that runs a command. */
  double process(Object... command) {
    return process(new Job("", () -> {}).command(command));
  }

  private double process(Job job) {
    List<String> words = new ArrayList<>(launcher);
    words.addAll(job.command);
    words.addAll(job.command.contains("--threads") ? List.of() : flags);
    return Timing.process(words, job.wholeProcess ? 3 : 1);
  }

  void print() {
    if (rows.isEmpty()) {
      return;
    }
    StringJoiner limits = new StringJoiner(", ", "Gaps, worst first (", ")");
    limits.add("1 or less meets the aim");
    new TreeMap<>(peaks)
        .forEach((threads, peak) ->
            limits.add(
                Words.count(threads, "thread") + ": " + Amounts.count(peak / 1e9) + " G FMA/s"));
    if (bandwidth > 0) {
      limits.add("memory: " + Amounts.count(bandwidth / 1e9) + " GB/s");
    }
    Report.table(
        limits.toString(),
        "Gap",
        "Work",
        "Warm call",
        "Whole process",
        "Beside",
        "Share of the limit");
    rows.sort(Comparator.comparingDouble(row -> Double.isNaN(row.gap) ? 0 : -row.gap));
    rows.forEach(row -> Report.row(row.cells));
  }
}
