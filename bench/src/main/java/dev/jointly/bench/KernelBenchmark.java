package dev.jointly.bench;

import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.check.KernelCase;
import dev.jointly.kernels.check.KernelCases;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Each kernel on its typical case. The {@code operations} line is the rate. */
@State(Scope.Thread)
@Fork(1)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
public class KernelBenchmark {
  @Param public Kernel kernel;

  @Param({"simd", "scalar"})
  public String backend;

  @Param("1")
  public int threads;

  private final double[] entry = new double[1];
  private Scheduler scheduler;
  private KernelCase trial;
  private Workspace workspace;

  /** Counts the kernel's own operations, beside JMH's count of calls. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.OPERATIONS)
  public static class Count {
    public long operations;
  }

  @Setup
  public void open() {
    scheduler = new Scheduler(backend, threads, false);
    var chosen = scheduler.choose(Work.NONE).backend();
    trial = KernelCases.typical(kernel, chosen.isDevice());
    workspace = trial.open(chosen);
  }

  @Benchmark
  public double call(Count count) {
    trial.call(workspace);
    workspace.read(0, entry, 1);
    count.operations += (long) trial.operations();
    return entry[0];
  }

  @TearDown
  public void close() {
    workspace.close();
    scheduler.close();
  }
}
