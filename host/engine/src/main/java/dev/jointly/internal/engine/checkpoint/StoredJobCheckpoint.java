package dev.jointly.internal.engine.checkpoint;

import dev.jointly.internal.engine.run.JobProgress;
import dev.jointly.internal.engine.run.ProgramRun;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A job's entry in a journal, as the job moves it on. */
final class StoredJobCheckpoint implements JobCheckpoint {
  private final CheckpointStore journal;
  private final CheckpointEntry entry;
  private final long slices;

  /** As it was at first: a concurrent caller of the same sum may move the entry on. */
  private final JobProgress start;

  /** As last counted, since counting takes a pass over the program. */
  private long liveBytes;

  private long sliceBegan;

  StoredJobCheckpoint(CheckpointStore journal, CheckpointEntry entry, long slices) {
    this.journal = journal;
    this.entry = entry;
    this.slices = slices;
    start = entry.standing;
  }

  @Override
  public Optional<JobProgress> start() {
    return Optional.of(start);
  }

  @Override
  public void restore(ProgramRun run) {
    synchronized (journal) {
      sliceBegan = journal.cadence.now();
      if (entry.partway > 0 && entry.standing.next() == start.next()) {
        journal.restore(entry, run);
      }
    }
  }

  @Override
  public void offer(ProgramRun run) {
    synchronized (journal) {
      if (run.partway() == 0) {
        sliceBegan = journal.cadence.now();
        offer(run::standing);
      } else if (tablesAreDue()) {
        liveBytes = run.liveBytes();
        if (tablesAreDue()) {
          note(run.standing());
          journal.save(Map.of(entry, run));
        }
      }
    }
  }

  private boolean tablesAreDue() {
    return journal.cadence.due(liveBytes) && journal.cadence.repaysTables(sliceBegan, liveBytes);
  }

  @Override
  public void offer(Supplier<JobProgress> standing) {
    synchronized (journal) {
      if (journal.cadence.due(0)) {
        note(standing.get());
        journal.flush();
      }
    }
  }

  @Override
  public void leave(Supplier<JobProgress> standing) {
    synchronized (journal) {
      note(standing.get());
      if (entry.standing.next() < slices || journal.cadence.repays()) {
        journal.flush();
      }
    }
  }

  private void note(JobProgress standing) {
    if (standing.next() != entry.standing.next()
        || !Arrays.equals(standing.sliced(), entry.standing.sliced())) {
      entry.standing = standing;
      entry.partway = 0;
      journal.changed = true;
    }
  }
}
