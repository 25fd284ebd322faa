package dev.jointly.internal.engine.checkpoint;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.graph.FactorGraph;
import dev.jointly.internal.engine.plan.Goal;
import dev.jointly.internal.engine.plan.Program;
import dev.jointly.internal.engine.run.Job;
import dev.jointly.internal.engine.run.JobProgress;
import dev.jointly.internal.engine.run.ProgramRun;
import dev.jointly.internal.engine.run.Subtotal;
import dev.jointly.internal.files.OutputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The jobs of one run, finished or not, kept in a checkpoint. Thread-safe.
 *
 * <p>An entry is found by the digest of its job's graph, so it can never answer for another sum. A
 * run that is started again makes the same sums, and is handed those that are done.
 */
public final class CheckpointStore {
  /** A job that costs less than this many seconds is done again rather than stored. */
  private static final double MIN_SAVED_SECONDS = 1e-3;

  /** The goal of a sum that has no program. */
  private static final String WHOLE = " log Z of a strip";

  private static final String REPLANNED =
      "the sum that was under way is now planned differently, so ";

  private final Path path;
  private final CheckpointFormat file;
  final SaveSchedule saveSchedule;
  private final Optional<CheckpointHeader> saved;
  private final Map<String, List<CheckpointEntry>> entries = new LinkedHashMap<>();
  private final Set<String> warnings = new HashSet<>();
  private CheckpointHeader header;
  private boolean begun;

  /** Whether the entries hold more than the file. */
  boolean changed;

  /** The latest program and its digest, since a fit makes sum after sum with one program. */
  private Map.@Nullable Entry<Program, String> latest;

  /**
   * Reads a checkpoint, if it exists.
   *
   * @param clock nanoseconds, by which saves are spaced
   * @throws BadInputException if the file is no checkpoint, is damaged, or is another run's
   */
  public CheckpointStore(Path path, CheckpointHeader header, LongSupplier clock) {
    this.path = path;
    this.header = header;
    OutputFile.requireWritable(path);
    file = new CheckpointFormat(path);
    Optional<CheckpointFormat.Contents> contents;
    try {
      contents = file.read();
    } catch (IOException e) {
      throw OutputFile.failure(path, e);
    }
    saved = contents.map(CheckpointFormat.Contents::header);
    requireSameRun(header);
    contents.ifPresent(all -> all.entries().forEach(entry -> entriesOf(entry.sum).add(entry)));
    saveSchedule = new SaveSchedule(clock);
  }

  /**
   * Comes before each sum. The first one shows whether the checkpoint is of the same model.
   *
   * @throws BadInputException if it is not, or the file cannot be written
   */
  public synchronized void begin(FactorGraph graph, Goal goal) {
    if (goal.draws()) {
      warn("draws are not saved in a checkpoint, so they start again after a stop");
    } else if (!begun) {
      CheckpointHeader own = header.startingWith(graph, goal);
      requireSameRun(own);
      header = own;
      OutputFile.deleteDrafts(path);
      if (saved.isEmpty()) {
        try {
          file.write(header, List.of(), Map.of());
        } catch (IOException e) {
          throw OutputFile.failure(path, e);
        }
      }
      begun = true;
    }
  }

  /** Whether the saved run began with another sum than this graph's, and none has come since. */
  public synchronized boolean awaitsOtherThan(FactorGraph graph) {
    return !begun
        && saved
            .map(CheckpointHeader::graph)
            .filter(first -> !first.isEmpty() && !first.equals(Digests.of(graph)))
            .isPresent();
  }

  /** What was {@linkplain #keep kept} of a sum that has no program, and that a graph names. */
  public synchronized Optional<double[]> recall(FactorGraph name) {
    return entries.getOrDefault(Digests.of(name) + WHOLE, List.of()).stream()
        .map(entry -> entry.progress.numbers())
        .findFirst();
  }

  /** Keeps the result of such a sum, unless it is quicker to do again. */
  public synchronized void keep(FactorGraph name, double seconds, double[] numbers) {
    if (seconds >= MIN_SAVED_SECONDS && recall(name).isEmpty()) {
      String sum = Digests.of(name) + WHOLE;
      entriesOf(sum).add(new CheckpointEntry(sum, "", new JobProgress(new int[0], 1, numbers)));
      changed = true;
      if (saveSchedule.repays()) {
        flush();
      }
    }
  }

  private void requireSameRun(CheckpointHeader own) {
    Optional<String> difference = saved.flatMap(own::difference);
    if (difference.isPresent()) {
      throw file.refusal(
          "this checkpoint was saved for "
              + difference.get()
              + "; name another file, or delete this one to start again");
    }
  }

  /** The share of a job that the checkpoint holds. */
  public synchronized double done(Job job) {
    if (entries.isEmpty() || !isWorthSaving(job)) {
      return 0;
    }
    String program = digest(job.program());
    return find(job, sum(job), program)
        .map(entry -> {
          double sliceFraction = entry.program.equals(program) ? entry.sliceFraction : 0;
          return entry.progress.done(job) + sliceFraction / (double) entry.progress.slices(job);
        })
        .orElse(0.0);
  }

  /** The checkpoint of a job that is about to run. */
  public synchronized JobCheckpoint checkpointOf(Job job) {
    if (!isWorthSaving(job)) {
      return JobCheckpoint.NONE;
    }
    String sum = sum(job);
    String program = digest(job.program());
    Optional<CheckpointEntry> found = find(job, sum, program);
    found.ifPresent(entry -> entry.claimed = true);
    if (found.isPresent() && found.get().program.equals(program)) {
      return new StoredJobCheckpoint(this, found.get(), job.slices());
    }
    Optional<JobProgress> finished =
        found.map(entry -> entry.progress).filter(progress -> progress.next() > 0);
    if (finished.isPresent() && finished.get().done(job) < 1) {
      warn(REPLANNED + "the last bits of the answer may differ");
    } else if (found.isPresent() && found.get().sliceFraction > 0) {
      warn(REPLANNED + "it starts again");
    }
    CheckpointEntry entry =
        new CheckpointEntry(
            sum, program, finished.orElseGet(() -> JobProgress.of(job, 0, new Subtotal(job))));
    entry.claimed = true;
    entriesOf(sum).add(entry);
    return new StoredJobCheckpoint(this, entry, job.slices());
  }

  private static boolean isWorthSaving(Job job) {
    return !job.goal().draws() && job.program().work().cost() >= MIN_SAVED_SECONDS;
  }

  /** The job's own entry, or else the furthest that another program made of the same sum. */
  private Optional<CheckpointEntry> find(Job job, String sum, String program) {
    List<CheckpointEntry> same = entries.getOrDefault(sum, List.of());
    return same.stream()
        .filter(entry -> entry.program.equals(program))
        .findFirst()
        .or(() ->
            same.stream()
                .filter(e -> canContinue(job, e.progress))
                .filter(e -> !e.claimed && !new Subtotal(job, e.progress.numbers()).gaveUp())
                .max(Comparator.comparingDouble(entry -> entry.progress.done(job))));
  }

  /** What is left of other slices is summed by propagating zeros, which a gradient cannot do. */
  private static boolean canContinue(Job job, JobProgress progress) {
    return !job.goal().factors() || progress.continues(job) || progress.done(job) == 1;
  }

  private List<CheckpointEntry> entriesOf(String sum) {
    return entries.computeIfAbsent(sum, _ -> new ArrayList<>(1));
  }

  private static String sum(Job job) {
    String sum = Digests.of(job.graph()) + " " + Digests.words(job.goal());
    return job.goal().factors() ? sum + " " + Digests.ofGradient(job) : sum;
  }

  @SuppressWarnings("ReferenceEquality") // Plans share their programs, which are never compared.
  private String digest(Program program) {
    if (latest == null || latest.getKey() != program) {
      latest = Map.entry(program, Digests.of(program));
    }
    return latest.getValue();
  }

  /** A failure to save is no reason to lose the work as well, so it only earns a warning. */
  void save(Map<CheckpointEntry, ProgramRun> paused) {
    List<CheckpointEntry> all = entries.values().stream().flatMap(List::stream).toList();
    saveSchedule.time(() -> {
      try {
        file.write(header, all, paused);
        changed = false;
      } catch (IOException | BadInputException e) {
        warn(e.getMessage() + "; the run goes on, but could not be saved");
      }
    });
  }

  private void warn(String message) {
    String named = message.startsWith(path + ": ") ? message : path + ": " + message;
    if (warnings.add(named)) {
      System.getLogger("dev.jointly").log(System.Logger.Level.WARNING, named);
    }
  }

  void restore(CheckpointEntry entry, ProgramRun run) {
    try {
      file.restore(entry, run);
    } catch (IOException e) {
      throw OutputFile.failure(path, e);
    }
  }

  /** Saves what has not been saved. */
  public synchronized void flush() {
    if (changed) {
      save(Map.of());
    }
  }
}
