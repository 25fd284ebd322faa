package dev.jointly.spark;

import com.sun.management.OperatingSystemMXBean;
import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.Settings;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Times log Z of a dense network on {@code local[2]}, side by side with two threads in the process.
 */
public final class Rate {
  private static final int ROUNDS = 2;
  private static final double TARGET = 0.85;

  private record Time(double wall, double cpu) {
    Time best(Time other) {
      return new Time(Math.min(wall, other.wall), Math.min(cpu, other.cpu));
    }
  }

  private Rate() {}

  /** Takes the number of nodes. Both warm up on a smaller network, and the faster round counts. */
  public static void main(String[] args) {
    int nodes = Integer.parseInt(args[0]);
    Model model = Local.dense(nodes, 0.3);
    Settings settings = Settings.defaults().withThreads(2).withBackend("simd");
    Time here = new Time(Double.MAX_VALUE, Double.MAX_VALUE);
    Time there = here;
    try (JavaSparkContext context = new JavaSparkContext(Local.conf("local[2]"));
        Jointly spark = SparkCluster.open(context, settings);
        Jointly process = Jointly.open(settings)) {
      for (Jointly cold : List.of(process, spark, spark)) {
        time(cold, Local.dense(nodes - 3, 0.3));
      }
      for (int round = 0; round < ROUNDS; round++) {
        here = here.best(time(process, model));
        there = there.best(time(spark, model));
      }
    }
    print("in the process", nodes, here);
    print("local[2]", nodes, there);
    System.out.printf(
        Locale.ROOT,
        "local[2] reaches %.0f%% by the clock and %.0f%% by CPU time; the target is %.0f%%%n",
        100 * here.wall / there.wall,
        100 * here.cpu / there.cpu,
        100 * TARGET);
  }

  private static Time time(Jointly jointly, Model model) {
    OperatingSystemMXBean system =
        (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long cpu = system.getProcessCpuTime();
    double wall = jointly.joint(model).logZ().seconds();
    return new Time(wall, (double) (system.getProcessCpuTime() - cpu) * 1e-9);
  }

  private static void print(String name, int nodes, Time time) {
    System.out.printf(
        Locale.ROOT,
        "%-16s%7.2f s  %7.2f s of CPU  %6.1f G states/s%n",
        name,
        time.wall,
        time.cpu,
        Math.scalb(1e-9, nodes) / time.wall);
  }
}
