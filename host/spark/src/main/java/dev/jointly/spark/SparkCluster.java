package dev.jointly.spark;

import dev.jointly.Jointly;
import dev.jointly.Settings;
import dev.jointly.schedule.Cluster;
import java.util.Optional;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * The {@code spark} backend: sums whose slices are the tasks of a Spark job. Thread-safe.
 *
 * <pre>{@code
 * try (Jointly jointly = SparkCluster.open(context, Settings.defaults().withMaxMemory("4g"))) {
 *   double logZ = jointly.joint(model).logZ().value();
 * }
 * }</pre>
 *
 * <p>Jobs are submitted from the calling thread, so its job group and scheduler pool apply.
 */
public final class SparkCluster implements Cluster {
  private final JavaSparkContext context;
  private final int threadsPerTask;

  /** Runs on a context, which stays the caller's to stop. */
  public SparkCluster(JavaSparkContext context) {
    this.context = context;
    threadsPerTask = (int) Math.ceil(context.getConf().getDouble("spark.task.cpus", 1));
  }

  /**
   * Opens a {@link Jointly} whose exact sums all run on a context, which stays open afterwards.
   *
   * @param settings whatever backend they name, it is {@code spark}; their memory cap is for each
   *     executor, and their threads are for the driver's own work
   */
  public static Jointly open(JavaSparkContext context, Settings settings) {
    return Jointly.open(settings.withBackend(BACKEND), new SparkCluster(context));
  }

  @Override
  public Optional<String> obstacle() {
    return context.sc().isStopped()
        ? Optional.of("its Spark context has been stopped")
        : Optional.empty();
  }

  @Override
  public int slots() {
    return Math.max(1, context.defaultParallelism() / threadsPerTask);
  }

  @Override
  public int threadsPerTask() {
    return threadsPerTask;
  }

  @Override
  public Running start(Batch batch) {
    return new SparkJob(context, batch, threadsPerTask);
  }
}
