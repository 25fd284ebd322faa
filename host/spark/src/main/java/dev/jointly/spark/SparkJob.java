package dev.jointly.spark;

import dev.jointly.error.NoAnswerException;
import dev.jointly.schedule.Cluster;
import dev.jointly.schedule.Cluster.Batch;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.spark.FutureAction;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.collection.Iterator;
import scala.concurrent.ExecutionContext;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.BoxedUnit;

/** A batch as one Spark job, whose results can be taken while it runs. */
final class SparkJob implements Cluster.Running {
  /** What an executor does with the number of a task. */
  private record Task(Broadcast<Parcel> parcel, int threads)
      implements Function1<Iterator<Object>, double[][]>, Serializable {
    @Override
    public double[][] apply(Iterator<Object> number) {
      TaskContext task = TaskContext.get();
      return parcel
          .value()
          .batch()
          .run((Integer) number.next(), threads, task::killTaskIfInterrupted);
    }
  }

  private final JavaSparkContext context;
  private final Broadcast<Parcel> parcel;
  private final FutureAction<BoxedUnit> job;

  /** The results that have come and have not been taken. */
  private final Map<Object, double[][]> results = new HashMap<>();

  private @Nullable Throwable failure;

  SparkJob(JavaSparkContext context, Batch batch, int threadsPerTask) {
    this.context = context;
    List<Object> tasks = IntStream.range(0, batch.size()).<Object>mapToObj(t -> t).toList();
    parcel = context.broadcast(new Parcel(batch));
    job =
        context
            .sc()
            .submitJob(
                context.parallelize(tasks, tasks.size()).setName("Jointly slices").rdd(),
                new Task(parcel, threadsPerTask),
                CollectionConverters.asScala(tasks).toSeq(),
                this::arrived,
                () -> BoxedUnit.UNIT);
    job.onComplete(
        outcome -> outcome.isFailure() ? failed(outcome.failed().get()) : BoxedUnit.UNIT,
        ExecutionContext.parasitic$.MODULE$);
  }

  /** Spark reports each task once, however often it was tried. */
  private synchronized BoxedUnit arrived(Object task, double[][] result) {
    results.put(task, result);
    notifyAll();
    return BoxedUnit.UNIT;
  }

  private synchronized BoxedUnit failed(Throwable cause) {
    failure = cause;
    notifyAll();
    return BoxedUnit.UNIT;
  }

  @Override
  public synchronized Optional<double[][]> take(int task, Duration patience)
      throws InterruptedException {
    if (!results.containsKey(task) && failure == null) {
      TimeUnit.NANOSECONDS.timedWait(this, patience.toNanos());
    }
    if (!results.containsKey(task) && failure != null) {
      NoAnswerException error = new NoAnswerException("the Spark job failed: " + gist(failure));
      error.initCause(failure);
      throw error;
    }
    return Optional.ofNullable(results.remove(task));
  }

  /** Spark's messages go on with the executor's stack trace. */
  private static String gist(Throwable failure) {
    String message = failure.getMessage();
    return message == null ? failure.toString() : message.lines().findFirst().orElse("");
  }

  @Override
  public void close() {
    if (!context.sc().isStopped()) {
      if (!job.isCompleted()) {
        job.cancel();
      }
      parcel.destroy();
    }
  }
}
