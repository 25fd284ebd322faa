package dev.jointly.internal.model.variable;

import static java.util.stream.Collectors.toSet;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Variable;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells two values that stand for 0 and 1 from one value and a mark for a missing one. */
public final class BinaryCoding {
  private static final Pattern MISSING_WORD =
      Pattern.compile(
          "(?i)[-.?_*\u2013\u2014]+|#.*[!?]|\\\\N|\\.[a-z]|err:[0-9]+|-?1\\.#.*"
              + "|[-#(<]?(n[./]?a\\.?( n/a)?|nan|(?-i:NaT)|null|missing|unknown|blank"
              + "|not[ _](available|applicable))[)>]?");
  private static final Pattern MISSING_CODE = Pattern.compile("-?[789]{2,}");
  private static final Set<String> SHORT_CODES = Set.of("9", "-9", "-1");

  /** Pairs in which a usual mark is plainly the opposite of the other value. */
  private static final Set<Set<String>> OPPOSITES =
      Set.of(
          Set.of("+", "-"),
          Set.of("known", "unknown"),
          Set.of("missing", "observed"),
          Set.of("missing", "present"));

  private BinaryCoding() {}

  /**
   * Fails unless a column's two sorted values can count as 0 and 1.
   *
   * @param name the column, for the message
   */
  public static void require(String name, List<String> values) {
    if (values.getFirst().equalsIgnoreCase(values.getLast())) {
      throw new BadInputException(
          "%s has only %s and %s, which differ in letter case alone; spell each value one way"
              .formatted(name, Words.quote(values.getFirst()), Words.quote(values.getLast())));
    }
    Set<String> words = values.stream().map(v -> v.toLowerCase(Locale.ROOT)).collect(toSet());
    if (OPPOSITES.contains(words)) {
      return;
    }
    boolean hasNumber = values.stream().anyMatch(Numbers::isDecimal);
    boolean hasTruthValue = words.contains("true") || words.contains("false");
    for (String value : values) {
      // A word such as 1+ may stand beside a number.
      if (MISSING_WORD.matcher(value).matches()
          || (hasTruthValue && value.equals("None"))
          || (hasNumber && value.chars().noneMatch(Character::isDigit))) {
        throw doubt(name, values, value);
      }
    }
  }

  /** The same, for a variable whose own levels are 0 and 1, so that a 9 beside one is a code. */
  public static void requireRecoding(String name, List<String> values) {
    require(name, values);
    boolean hasOwnLevel =
        (values.contains("0") || values.contains("1")) && !values.equals(List.of("-1", "1"));
    for (String value : values) {
      if (MISSING_CODE.matcher(value).matches() || (hasOwnLevel && SHORT_CODES.contains(value))) {
        throw doubt(name, values, value);
      }
    }
  }

  private static BadInputException doubt(String name, List<String> values, String mark) {
    return new BadInputException(
        "%s has only %s and %s, and %s may mark a missing value; write NA or an empty cell for that, or else code the two as 0 and 1"
            .formatted(
                name,
                Words.quote(values.getFirst()),
                Words.quote(values.getLast()),
                Words.quote(mark)));
  }

  /**
   * A variable as data with these sorted values write it: a 0/1 variable may have two others.
   *
   * @throws BadInputException if one of the two may rather mark a missing value
   */
  public static Variable writtenWith(Variable variable, List<String> values) {
    if (!variable.isFinite()
        || !variable.levelNames().equals(Levels.BINARY.names())
        || values.size() != 2
        || values.equals(variable.levelNames())) {
      return variable;
    }
    requireRecoding(variable.name(), values);
    return new Variable(variable.name(), Levels.of(values), variable.role());
  }
}
