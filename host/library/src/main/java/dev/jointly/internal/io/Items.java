package dev.jointly.internal.io;

import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;

/**
 * The items of a YAML list. Single values are packed, so that a large matrix is small in memory.
 */
final class Items extends AbstractList<Node> implements RandomAccess {
  private final Path file;
  private final StringBuilder texts = new StringBuilder();

  /** For each packed item, the end of its text, its line and its column. */
  private int[] marks = new int[6];

  private int packed;

  /** The first item that is a list or a mapping, and all after it. */
  private final List<Node> rest = new ArrayList<>();

  Items(Path file) {
    this.file = file;
  }

  void append(Node item) {
    if (!rest.isEmpty() || !(item instanceof Node.Scalar(Node.Place place, String value))) {
      rest.add(item);
      return;
    }
    if (3 * packed == marks.length) {
      marks = Arrays.copyOf(marks, 3 * (packed + packed / 2));
    }
    marks[3 * packed] = texts.append(value).length();
    marks[3 * packed + 1] = place.line();
    marks[3 * packed + 2] = place.column();
    packed++;
  }

  @Override
  public Node get(int index) {
    if (index >= packed) {
      return rest.get(index - packed);
    }
    return new Node.Scalar(
        new Node.Place(file, marks[3 * index + 1], marks[3 * index + 2]),
        texts.substring(index == 0 ? 0 : marks[3 * index - 3], marks[3 * index]));
  }

  @Override
  public int size() {
    return packed + rest.size();
  }
}
