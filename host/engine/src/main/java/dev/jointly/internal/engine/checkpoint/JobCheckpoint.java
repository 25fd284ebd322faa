package dev.jointly.internal.engine.checkpoint;

import dev.jointly.internal.engine.run.JobProgress;
import dev.jointly.internal.engine.run.ProgramRun;
import java.util.Optional;
import java.util.function.Supplier;

/** One job's part of a checkpoint. The defaults are those of a job that has none. */
public interface JobCheckpoint {
  /** Remembers nothing. */
  JobCheckpoint NONE = new JobCheckpoint() {};

  /** The slices that an earlier run finished, which may be those of another program. */
  default Optional<JobProgress> start() {
    return Optional.empty();
  }

  /** Takes a run that begins at the start as far into its first slice as the earlier run came. */
  default void restore(ProgramRun run) {}

  /** Saves a paused run, if a save is due. */
  default void offer(ProgramRun run) {}

  /** Saves some finished slices, if a save is due. */
  default void offer(Supplier<JobProgress> progress) {}

  /** Notes where the job ended or was stopped. */
  default void leave(Supplier<JobProgress> progress) {}
}
