package dev.jointly.internal.engine.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.jointly.internal.engine.graph.FactorGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SliceRangeTest {
  private static final FactorGraph GRAPH = new FactorGraph(new int[] {3, 2, 2, 4}, List.of(), 0);
  private static final int[] SLICED = {3, 0, 2};
  private static final int SLICES = 24;

  @Test
  void aFewBoxesCoverEachRangeOfSlicesOnce() {
    for (int from = 0; from < SLICES; from++) {
      for (int to = from + 1; to <= SLICES; to++) {
        List<Integer> covered = new ArrayList<>();
        int boxes = 0;
        for (long at = from; at < to; boxes++) {
          SliceRange box = SliceRange.at(GRAPH, SLICED, at, to);
          IntStream.range(0, SLICES).filter(slice -> holds(box, slice)).forEach(covered::add);
          at += box.slices();
        }
        assertThat(covered).isEqualTo(IntStream.range(from, to).boxed().toList());
        assertThat(boxes).isLessThanOrEqualTo(2 * SLICED.length);
      }
    }
  }

  private static boolean holds(SliceRange box, int slice) {
    return box.graph().logWeight(new int[] {slice / 2 % 3, 1, slice % 2, slice / 6}) == 0;
  }
}
