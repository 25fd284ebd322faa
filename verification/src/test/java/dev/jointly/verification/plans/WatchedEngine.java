package dev.jointly.verification.plans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.BackendChoice;
import dev.jointly.internal.engine.schedule.ContractionEngine;
import dev.jointly.internal.engine.schedule.Engine;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.engine.schedule.Plan;
import dev.jointly.internal.engine.schedule.RateCache;
import dev.jointly.internal.engine.schedule.Scheduler;
import dev.jointly.kernels.Backend;
import dev.jointly.kernels.BackendException;
import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Extent;
import dev.jointly.kernels.Product;
import dev.jointly.kernels.Workspace;
import dev.jointly.kernels.cpu.Workers;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;

/** An engine that notes the routes of a batch, and holds its kernels to the cap and the range. */
final class WatchedEngine implements ContractionEngine, AutoCloseable {
  final AtomicInteger linearProducts = new AtomicInteger();
  final AtomicInteger logProducts = new AtomicInteger();
  final List<Double> fractions = new ArrayList<>();

  /** The number of the linear product at which the backend fails, if any. */
  int failingProduct = -1;

  int singleSums;
  int mostWorkspaces;
  DoubleConsumer listener = fractions::add;

  private final Scheduler owner;
  private final Scheduler scheduler;
  private final Engine engine;
  private final ExecutionContext context;
  private final AtomicLong held = new AtomicLong();
  private int workspaces;

  /**
   * Borrows a device from {@code shared}, since starting one is slow. It serves only by name, since
   * the automatic choice would first measure it.
   */
  WatchedEngine(Scheduler shared, String backend, int threads, long maxBytes) {
    Workers workers = new Workers(threads);
    owner = new Scheduler(backend, workers, false);
    List<Backend> backends =
        Stream.concat(
                owner.backends().stream().filter(own -> !own.isDevice()),
                shared.backends().stream()
                    .filter(lent -> lent.isDevice() && lent.name().equals(backend)))
            .toList();
    scheduler = new Scheduler(backends, RateCache.ofUser(), backend, false);
    engine = new Engine(scheduler, maxBytes, Trials.MAX_SECONDS);
    context = new ExecutionContext(workers, backend, false, maxBytes, Trials.MAX_SECONDS);
  }

  @Override
  public Plan plan(FactorGraph graph, Goal goal) {
    return engine.plan(graph, goal);
  }

  @Override
  public Engine.Answer run(Plan plan) {
    singleSums++;
    return engine.run(plan, _ -> {});
  }

  @Override
  public void runKernels(Work work, Consumer<BackendChoice> job) {
    scheduler.runKernels(
        work,
        choice ->
            job.accept(
                new BackendChoice(watch(choice.backend()), choice.seconds(), choice.reason())));
    assertThat(workspaces).as("workspaces left open").isZero();
  }

  @Override
  public DoubleConsumer progress(double seconds) {
    return listener;
  }

  @Override
  public ExecutionContext context() {
    return context;
  }

  private Backend watch(Backend backend) {
    return proxy(
        Backend.class,
        (_, method, arguments) -> {
          Object result = method.invoke(backend, arguments);
          return result instanceof Workspace opened ? watch(opened, (long) arguments[0]) : result;
        });
  }

  private Workspace watch(Workspace workspace, long entries) {
    assertThat(held.addAndGet(Workspace.leastBytes(entries))).isLessThanOrEqualTo(maxBytes());
    mostWorkspaces = Math.max(mostWorkspaces, ++workspaces);
    return proxy(
        Workspace.class,
        (_, method, arguments) -> {
          Object result = method.invoke(workspace, arguments);
          if (method.getName().equals("close")) {
            held.addAndGet(-Workspace.leastBytes(entries));
            workspaces--;
          } else if (method.getName().equals("product") && arguments[1] == Domain.LOG) {
            logProducts.incrementAndGet();
          } else if (method.getName().equals("product")) {
            if (linearProducts.incrementAndGet() == failingProduct) {
              throw new BackendException("the test broke it");
            }
            long size = ((Product) arguments[0]).size(Product.OUT);
            Extent out = workspace.extent((long) arguments[4], size, Domain.LINEAR);
            if (!(out.least() >= Double.MIN_NORMAL && out.greatest() <= Double.MAX_VALUE)) {
              throw new AssertionError("a product left the normal doubles: " + out);
            }
          }
          return result;
        });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  @Override
  public void close() {
    owner.close();
  }
}
