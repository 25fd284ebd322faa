package dev.jointly.internal.engine.schedule;

import dev.jointly.error.BadInputException;
import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.Remedy;
import dev.jointly.error.TooCostlyException;
import dev.jointly.internal.engine.checkpoint.CheckpointStore;
import dev.jointly.internal.engine.checkpoint.JobCheckpoint;
import dev.jointly.internal.engine.graph.BalancedGraph;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.PlanLimits;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.run.Job;
import dev.jointly.internal.engine.run.SliceRange;
import dev.jointly.internal.engine.run.Subtotal;
import dev.jointly.internal.engine.run.Sums;
import dev.jointly.kernels.BackendException;
import dev.jointly.plan.Method;
import dev.jointly.schedule.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleConsumer;

/** The one road from a factor graph to its sums: plan, choose a backend, run. Thread-safe. */
public final class Engine {
  /**
   * The answer for a graph.
   *
   * @param sums log Z and what the goal asked for; the latter means nothing if Z is zero
   * @param error an estimate of the absolute rounding error in log Z
   * @param backend the name of the backend that ran
   * @param draws for each variable, its level in each draw, if the plan drew and Z is not zero
   */
  public record Answer(Sums sums, double error, String backend, int[][] draws) {}

  private final GraphPlanner plans;
  private final Optional<CheckpointStore> checkpoints;
  private final long maxBytes;
  private final double maxSeconds;

  /** Runs on the scheduler's backends, within a memory cap and a limit on predicted time. */
  public Engine(Scheduler scheduler, long maxBytes, double maxSeconds) {
    this(scheduler, maxBytes, maxSeconds, Optional.empty(), Optional.empty());
  }

  /** The same, but on a cluster if there is one, and saving its work if there is a checkpoint. */
  public Engine(
      Scheduler scheduler,
      long maxBytes,
      double maxSeconds,
      Optional<Cluster> cluster,
      Optional<CheckpointStore> checkpoints) {
    this.plans = new GraphPlanner(scheduler, cluster, maxBytes);
    this.checkpoints = checkpoints;
    this.maxBytes = maxBytes;
    this.maxSeconds = maxSeconds;
  }

  /**
   * Plans a graph and chooses its backend. The predicted times leave out what the checkpoint holds.
   *
   * @throws NoAnswerException if no plan fits in the memory cap, or the backend asked for cannot
   *     run
   */
  public Plan plan(FactorGraph graph, Goal goal) {
    Plan plan = plans.plan(graph, goal);
    return checkpoints.isEmpty()
        ? plan
        : plan.withShareLeft(shareLeft(plan.jobs(SampleBuffers.of(plan))));
  }

  /**
   * Runs a plan.
   *
   * @param progress told the share done after each step, which falls back if a piece has to start
   *     again in the log domain; it may throw to cancel
   * @throws NoAnswerException if it would take too long, or the backend asked for fails
   */
  public Answer run(Plan planned, DoubleConsumer progress) {
    Plan plan = planned.hasRuledOutSplit() ? plans.again(planned) : planned;
    SampleBuffers sampleBuffers = SampleBuffers.of(plan);
    double error = error(plan);
    admit(plan, plan.work(), plan.choice().predicted() + sampleBuffers.seconds(plan), "");
    checkpoints.ifPresent(own -> own.begin(plan.graph(), plan.goal()));
    try {
      return answer(
          plan, sampleBuffers, error, sum(plan, plan.jobs(sampleBuffers), progress), progress);
    } catch (BackendException e) {
      return run(
          plans
              .withoutDevice(plan, String.valueOf(e.getMessage()))
              .drawing(plan.count(), plan.seed()),
          progress);
    }
  }

  /**
   * Runs some plans for log Z. A cluster gets them all at once.
   *
   * @param repeats how many times this much work the time limit has to allow for
   */
  public List<Answer> run(List<Plan> all, double repeats, DoubleConsumer progress) {
    Plan first = all.getFirst();
    double[] errors = all.stream().mapToDouble(Engine::error).toArray();
    List<Job> jobs =
        all.stream().flatMap(plan -> plan.jobs(SampleBuffers.of(plan)).stream()).toList();
    List<Program> programs = jobs.stream().map(Job::program).toList();
    double seconds =
        first.choice().backend() instanceof ClusterBackend cluster
            ? cluster.choose(programs).predicted() * shareLeft(jobs)
            : all.stream().mapToDouble(plan -> plan.choice().repeated()).sum();
    double start = first.choice().start();
    admit(first, Program.work(programs).times(repeats), start + seconds * repeats, "");
    List<Answer> answers = new ArrayList<>();
    if (!first.limits().shared()) {
      for (Plan plan : all) {
        answers.add(run(plan, own -> progress.accept((answers.size() + own) / all.size())));
      }
      return answers;
    }
    checkpoints.ifPresent(own -> own.begin(first.graph(), first.goal()));
    List<JobState> jobStates = sum(first, jobs, progress);
    int from = 0;
    for (Plan plan : all) {
      List<JobState> own = jobStates.subList(from, from + plan.programs().size());
      answers.add(answer(plan, SampleBuffers.of(plan), errors[answers.size()], own, progress));
      from += own.size();
    }
    return answers;
  }

  /** Adds a range of slices to a subtotal as a few whole sums, which are planned afresh. */
  void addByOwnPlans(
      Job job, int[] sliced, long from, long to, Subtotal subtotal, DoubleConsumer progress) {
    for (long at = from; at < to; ) {
      SliceRange box = SliceRange.at(job.graph(), sliced, at, to);
      double before = (double) at;
      DoubleConsumer own =
          fraction -> progress.accept((before + fraction * (double) box.slices()) / (double) to);
      subtotal.add(run(plan(box.graph(), job.goal()), own).sums());
      at += box.slices();
    }
  }

  private static double error(Plan plan) {
    double error = RoundingError.error(plan);
    if (!Double.isFinite(error)) {
      throw new BadInputException("the model's log weights add up to more than a double can hold");
    }
    return error;
  }

  private List<JobState> sum(Plan plan, List<Job> jobs, DoubleConsumer progress) {
    List<JobState> jobStates = new ArrayList<>();
    for (Job job : jobs) {
      jobStates.add(
          new JobState(
              job,
              checkpoints.isEmpty() ? JobCheckpoint.NONE : checkpoints.get().checkpointOf(job)));
      jobStates.getLast().finishOtherSlices(this, progress);
    }
    Dispatch.run(plan, jobStates, progress);
    plan.choice().noteRun();
    return jobStates;
  }

  private Answer answer(
      Plan plan,
      SampleBuffers sampleBuffers,
      double error,
      List<JobState> jobStates,
      DoubleConsumer progress) {
    List<Sums> parts = new ArrayList<>();
    for (JobState jobState : jobStates) {
      int piece = parts.size();
      parts.add(
          jobState
              .subtotal
              .finish()
              .orElseGet(() -> fallBack(plan, piece, jobState.job, progress)));
    }
    Sums sums = Combination.of(plan, parts);
    return new Answer(
        sums,
        error + sums.rounding() + Math.ulp(sums.logZ()),
        plan.choice().backend().name(),
        sums.logZ() == Double.NEGATIVE_INFINITY ? new int[0][] : sampleBuffers.levels(plan));
  }

  /**
   * Sums a piece whose weights have proved too far apart. Three groups lose their split and their
   * kept tables, get balanced factors, and then smaller slices; the last resort is an elimination,
   * which may run on logs.
   */
  private Sums fallBack(Plan plan, int piece, Job failed, DoubleConsumer progress) {
    PlanLimits plain = plan.limits();
    for (Program tried = failed.program(); tried.keepsTables(); ) {
      plain = plain.after(tried);
      tried = plans.replan(plan, piece, plain);
      Optional<Sums> sums = rerun(plan, failed.with(tried), tried.work(), progress);
      if (sums.isPresent()) {
        return sums.get();
      }
    }
    BalancedGraph balanced = null;
    double slices = 0;
    for (PlanLimits limits = plain; ; limits = limits.afterFailure()) {
      Program program = plans.replan(plan, piece, limits);
      if (program.method() == Method.ELIMINATION) {
        return rerun(plan, failed.with(program), program.work().inLogs(), progress).orElseThrow();
      }
      if (program.method() == Method.THREE_GROUPS && program.slices() > slices) {
        slices = program.slices();
        balanced = balanced == null ? BalancedGraph.of(failed.graph()) : balanced;
        Job job = new Job(balanced.graph(), program, failed.goal(), failed.samples());
        Optional<Sums> sums = rerun(plan, job, program.work(), progress);
        if (sums.isPresent()) {
          return sums.get().withRounding(balanced.rounding());
        }
      }
    }
  }

  private Optional<Sums> rerun(Plan plan, Job job, Work work, DoubleConsumer progress) {
    admit(
        plan,
        work,
        work.seconds(plan.choice().backend().rates()) * shareLeft(List.of(job)),
        "the weights are so far apart that they must be summed again with more care, and ");
    return sum(plan, List.of(job), progress).getFirst().subtotal.finish();
  }

  private double shareLeft(List<Job> jobs) {
    double total = 0;
    double done = 0;
    for (Job job : jobs) {
      double cost = job.program().work().cost();
      total += cost;
      done += checkpoints.isEmpty() ? 0 : cost * checkpoints.get().done(job);
    }
    return done == 0 ? 1 : 1 - done / total;
  }

  private void admit(Plan plan, Work work, double seconds, String preface) {
    if (seconds > maxSeconds) {
      throw new TooCostlyException(
          Deadline.of(maxSeconds)
              .exceeded(
                  "%sthe exact sum takes %s operations, about %s on the %s backend"
                      .formatted(
                          preface,
                          Amounts.count(work.operations()),
                          Amounts.time(seconds),
                          plan.choice().backend().name()))
              .append(
                  "%s, or fix some variables with %s",
                  plan.bytes() > maxBytes / 16 ? Message.of(" or %s", Remedy.RAISE_MEMORY_CAP) : "",
                  Remedy.FIX_VARIABLES));
    }
  }
}
