package dev.jointly.internal.engine.plan;

import dev.jointly.kernels.Workspace;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Places a program's tables in one block of memory, reusing the room of those that are done. */
final class MemoryLayout {
  /** More than any machine has, and small enough that its bytes fit in a long. */
  private static final long MAX_ENTRIES = 1L << 59;

  final long[] starts;
  long entries;

  /** The start and the length of each gap. */
  private final TreeMap<Long, Long> gaps = new TreeMap<>();

  MemoryLayout(List<Step> steps, long[] sizes) {
    starts = new long[sizes.length];
    int[] lastUse = new int[sizes.length];
    for (int i = 0; i < steps.size(); i++) {
      if (steps.get(i) instanceof Step.ScaledProduct product) {
        starts[product.room()] = take(Workspace.padded(sizes[product.room()]));
      }
      for (int table : steps.get(i).inputs()) {
        lastUse[table] = i;
      }
      for (int table : steps.get(i).outputs()) {
        lastUse[table] = i;
      }
    }
    for (int i = 0; i < steps.size() && entries < MAX_ENTRIES; i++) {
      Step step = steps.get(i);
      boolean inPlace =
          step instanceof Step.Advance
              || step instanceof Step.Transfer
              || step instanceof Step.SiteMarginals;
      for (int table : step.outputs()) {
        if (inPlace && table == step.out() && lastUse[step.inputs()[0]] == i) {
          starts[table] = starts[step.inputs()[0]];
          lastUse[step.inputs()[0]] = Step.NONE;
        } else {
          starts[table] = take(Workspace.padded(Math.min(sizes[table], MAX_ENTRIES)));
        }
      }
      for (int table : step.inputs()) {
        release(table, i, lastUse, sizes);
      }
      for (int table : step.outputs()) {
        release(table, i, lastUse, sizes);
      }
    }
    entries = Math.min(entries, MAX_ENTRIES);
  }

  /** The tightest gap that fits, or else the end of the block, with any gap that reaches it. */
  private long take(long size) {
    long start = entries;
    long length = Long.MAX_VALUE;
    for (Map.Entry<Long, Long> gap : gaps.entrySet()) {
      long room = gap.getValue();
      boolean atEnd = gap.getKey() + room == entries;
      if (room >= size ? room < length : atEnd && length == Long.MAX_VALUE) {
        start = gap.getKey();
        length = room;
      }
    }
    if (gaps.remove(start) != null && length > size) {
      gaps.put(start + size, length - size);
    }
    entries = Math.max(entries, start + size);
    return start;
  }

  private void release(int table, int step, int[] lastUse, long[] sizes) {
    if (lastUse[table] != step) {
      return;
    }
    lastUse[table] = Step.NONE;
    long start = starts[table];
    long end = start + Workspace.padded(sizes[table]);
    Long after = gaps.remove(end);
    Map.Entry<Long, Long> before = gaps.floorEntry(start);
    if (before != null && before.getKey() + before.getValue() == start) {
      start = before.getKey();
    }
    gaps.put(start, end - start + (after == null ? 0 : after));
  }
}
