package dev.jointly.internal.engine.checkpoint;

import dev.jointly.internal.engine.run.JobProgress;
import dev.jointly.internal.engine.run.ProgramRun;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A job's entry in a store, as the job moves it on. */
final class StoredJobCheckpoint implements JobCheckpoint {
  private final CheckpointStore store;
  private final CheckpointEntry entry;
  private final long slices;

  /** As it was at first: a concurrent caller of the same sum may move the entry on. */
  private final JobProgress start;

  /** As last counted, since counting takes a pass over the program. */
  private long liveBytes;

  private long sliceStart;

  StoredJobCheckpoint(CheckpointStore store, CheckpointEntry entry, long slices) {
    this.store = store;
    this.entry = entry;
    this.slices = slices;
    start = entry.progress;
  }

  @Override
  public Optional<JobProgress> start() {
    return Optional.of(start);
  }

  @Override
  public void restore(ProgramRun run) {
    synchronized (store) {
      sliceStart = store.saveSchedule.now();
      if (entry.sliceFraction > 0 && entry.progress.next() == start.next()) {
        store.restore(entry, run);
      }
    }
  }

  @Override
  public void offer(ProgramRun run) {
    synchronized (store) {
      if (run.sliceFraction() == 0) {
        sliceStart = store.saveSchedule.now();
        offer(run::progress);
      } else if (tablesAreDue()) {
        liveBytes = run.liveBytes();
        if (tablesAreDue()) {
          update(run.progress());
          store.save(Map.of(entry, run));
        }
      }
    }
  }

  private boolean tablesAreDue() {
    return store.saveSchedule.due(liveBytes)
        && store.saveSchedule.repaysTables(sliceStart, liveBytes);
  }

  @Override
  public void offer(Supplier<JobProgress> progress) {
    synchronized (store) {
      if (store.saveSchedule.due(0)) {
        update(progress.get());
        store.flush();
      }
    }
  }

  @Override
  public void leave(Supplier<JobProgress> progress) {
    synchronized (store) {
      update(progress.get());
      if (entry.progress.next() < slices || store.saveSchedule.repays()) {
        store.flush();
      }
    }
  }

  private void update(JobProgress progress) {
    if (progress.next() != entry.progress.next()
        || !Arrays.equals(progress.sliced(), entry.progress.sliced())) {
      entry.progress = progress;
      entry.sliceFraction = 0;
      store.changed = true;
    }
  }
}
