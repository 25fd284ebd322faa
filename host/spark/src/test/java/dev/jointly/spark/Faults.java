package dev.jointly.spark;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Counts tasks, and makes the first task of a job fail when its work is done. */
public final class Faults implements SparkPlugin, ExecutorPlugin {
  /** The job's property that says how many attempts fail. */
  static final String ATTEMPTS = "test.failing.attempts";

  static final AtomicInteger STARTED = new AtomicInteger();
  static final AtomicInteger FAILED = new AtomicInteger();
  static final Set<Integer> STAGES = ConcurrentHashMap.newKeySet();

  /** For Spark. */
  public Faults() {}

  @Override
  public @Nullable DriverPlugin driverPlugin() {
    return null;
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return this;
  }

  @Override
  public void onTaskStart() {
    TaskContext task = TaskContext.get();
    STARTED.incrementAndGet();
    STAGES.add(task.stageId());
    String failing = task.getLocalProperty(ATTEMPTS);
    if (failing != null
        && task.partitionId() == 0
        && task.attemptNumber() < Integer.parseInt(failing)) {
      TaskCompletionListener fault =
          _ -> {
            FAILED.incrementAndGet();
            throw new IllegalStateException("a planted fault");
          };
      task.addTaskCompletionListener(fault);
    }
  }
}
