package dev.jointly.internal.compatibility;

import dev.jointly.oddsratio.Compatibility;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;

/** Counts every disagreement and keeps only the worst, so that memory stays bounded. */
final class WorstConflicts {
  /**
   * A term in conflict: its variables in ascending order, and the level of each.
   *
   * @param found its place in the order of discovery, which breaks ties
   */
  record Entry(int[] scope, int[] levels, double gap, boolean structural, long found)
      implements Comparable<Entry> {
    @Override
    public int compareTo(Entry other) {
      int order = compare(structural, gap, other);
      return order != 0 ? order : Long.compare(other.found, found);
    }

    /** The reference point, moved to this term's levels. */
    int[] over(int[] reference) {
      int[] state = reference.clone();
      for (int i = 0; i < scope.length; i++) {
        state[scope[i]] = levels[i];
      }
      return state;
    }
  }

  private final PriorityQueue<Entry> mildestFirst = new PriorityQueue<>();
  private long count;
  private boolean roundingHidesGap;

  /** Counts a disagreement, and says whether it is bad enough to {@link #keep}. */
  boolean count(double gap, boolean structural) {
    count++;
    return mildestFirst.size() < Compatibility.MAX_LISTED
        || compare(structural, gap, mildestFirst.element()) > 0;
  }

  void keep(int[] scope, int[] levels, double gap, boolean structural) {
    mildestFirst.add(new Entry(scope, levels, gap, structural, count));
    if (mildestFirst.size() > Compatibility.MAX_LISTED) {
      mildestFirst.remove();
    }
  }

  /** Notes that rounding was too coarse for some term to be compared. */
  void noteCoarseRounding() {
    roundingHidesGap = true;
  }

  boolean couldHideGap() {
    return roundingHidesGap;
  }

  long total() {
    return count;
  }

  List<Entry> worstFirst() {
    List<Entry> entries = new ArrayList<>(mildestFirst);
    entries.sort(Collections.reverseOrder());
    return entries;
  }

  private static int compare(boolean structural, double gap, Entry other) {
    int order = Boolean.compare(structural, other.structural());
    return order != 0 ? order : Double.compare(gap, other.gap());
  }
}
