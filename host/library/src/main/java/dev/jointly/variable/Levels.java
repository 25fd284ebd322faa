package dev.jointly.variable;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.ComputedList;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A finite list of named values. If every name is a number, formulas can compute with them. */
public final class Levels implements Domain {
  /** The most levels that a variable may have. */
  public static final int MAX_COUNT = 1 << 20;

  /** The levels 0 and 1. */
  public static final Levels BINARY = numbered(2);

  private final List<String> names;
  private final double @Nullable [] numbers;

  /** Level indices by name, or by value if numeric. Empty when each level is its own index. */
  private final Map<Object, Integer> indices;

  private Levels(List<String> names, double @Nullable [] numbers, Map<Object, Integer> indices) {
    this.names = names;
    this.numbers = numbers;
    this.indices = indices;
  }

  /** The levels 0 to {@code count - 1}. */
  public static Levels numbered(int count) {
    requireCount(count);
    return new Levels(new ComputedList<>(count, Integer::toString), null, Map.of());
  }

  /** Levels with these distinct names. */
  public static Levels of(List<String> names) {
    requireCount(names.size());
    double[] numbers =
        names.stream().allMatch(Numbers::isDecimal)
            ? names.stream().mapToDouble(Numbers::parse).toArray()
            : null;
    Map<Object, Integer> indices = new HashMap<>();
    for (int level = 0; level < names.size(); level++) {
      String name = names.get(level);
      if (name.isBlank()) {
        throw new BadInputException("a level has no name");
      }
      if (indices.put(numbers == null ? name : (Object) numbers[level], level) != null) {
        throw new BadInputException("the level " + Words.quote(name) + " is listed twice");
      }
    }
    return new Levels(List.copyOf(names), numbers, indices);
  }

  private static void requireCount(int count) {
    if (count < 1 || count > MAX_COUNT) {
      throw new BadInputException("a variable has 1 to " + MAX_COUNT + " levels, not " + count);
    }
  }

  /** The names, in level order. */
  public List<String> names() {
    return names;
  }

  /** Whether every level is a number. */
  public boolean isNumeric() {
    return numbers != null || indices.isEmpty();
  }

  /** The number that a numeric level stands for. */
  public double number(int level) {
    return numbers == null ? level : numbers[level];
  }

  /** The index of a level, or -1. A numeric level matches any spelling of its value. */
  public int indexOf(String text) {
    if (!isNumeric()) {
      return indices.getOrDefault(text, -1);
    }
    if (!Numbers.isDecimal(text)) {
      return -1;
    }
    double value = Numbers.parse(text);
    if (numbers != null) {
      return indices.getOrDefault(value, -1);
    }
    return value >= 0 && value < names.size() && value == Math.rint(value) ? (int) value : -1;
  }

  @Override
  public double coordinate(String text, String name) {
    int level = indexOf(text);
    if (level < 0) {
      throw isNumeric()
          ? new BadInputException(
              "%s has no level %s; its levels are %s"
                  .formatted(name, Words.quote(text), Words.list(names)))
          : Words.unknown("level of " + name, text, names);
    }
    return level;
  }

  @Override
  public String text(double coordinate) {
    return names.get((int) coordinate);
  }
}
