package dev.jointly.internal.engine.checkpoint;

import dev.jointly.internal.engine.run.JobProgress;

/** What a checkpoint holds of one job. Its store's lock guards it. */
final class CheckpointEntry {
  /** The digest of the job's graph, and its goal. */
  final String sum;

  /** The digest of the program. */
  final String program;

  JobProgress progress;

  /** The share of the next slice that the file holds, with the place and length of its state. */
  double sliceFraction;

  long offset;
  long length;

  /** Whether a job of this run has taken it, so that it is no help to another program. */
  boolean claimed;

  CheckpointEntry(String sum, String program, JobProgress progress) {
    this.sum = sum;
    this.program = program;
    this.progress = progress;
  }
}
