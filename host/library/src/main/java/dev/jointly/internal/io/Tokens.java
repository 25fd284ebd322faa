package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.function.Supplier;

/** The words of a file in which white space is the only separator. */
final class Tokens {
  private final Path file;
  private final String text;
  private final boolean hasComments;
  private int comments;
  private int at;
  private int wordStart;

  Tokens(Path file, String text) {
    this(file, text, false);
  }

  private Tokens(Path file, String text, boolean hasComments) {
    this.file = file;
    this.text = text;
    this.hasComments = hasComments;
  }

  /** The words of a file in which a comment runs from {@code #} to the end of its line. */
  static Tokens withComments(Path file, String text) {
    return new Tokens(file, text, true);
  }

  /** Runs a parser, and puts the line of the latest word before any failure. */
  <T> T parse(Supplier<T> parser) {
    try {
      return parser.get();
    } catch (JointlyException e) {
      throw Places.at(file + ":" + (text.substring(0, wordStart) + "x").lines().count(), e);
    }
  }

  boolean hasNext() {
    while (at < text.length() && !isInWord(at)) {
      if (text.charAt(at) == '#') {
        comments++;
        at = endOfLine();
      } else {
        at++;
      }
    }
    return at < text.length();
  }

  /** Whether another word follows on the current line. */
  boolean lineGoesOn() {
    int next = afterBlanks();
    return next < text.length() && isInWord(next);
  }

  /** Whether the latest word is the first of its line. */
  boolean beganLine() {
    int before = wordStart - 1;
    while (before >= 0 && isBlank(before)) {
      before--;
    }
    return before < 0 || text.charAt(before) == '\n';
  }

  /** The comment that follows the latest word, with the spaces before it; or else nothing. */
  String comment() {
    return text.startsWith("#", afterBlanks()) ? text.substring(at, endOfLine()) : "";
  }

  /** How many comments have been passed. */
  int comments() {
    return comments;
  }

  private boolean isInWord(int index) {
    return text.charAt(index) > ' ' && !(hasComments && text.charAt(index) == '#');
  }

  private boolean isBlank(int index) {
    return text.charAt(index) == ' ' || text.charAt(index) == '\t';
  }

  private int afterBlanks() {
    int next = at;
    while (next < text.length() && isBlank(next)) {
      next++;
    }
    return next;
  }

  private int endOfLine() {
    int end = text.indexOf('\n', at);
    return end < 0 ? text.length() : end;
  }

  /** The next word; {@code what} names it if the file has ended. */
  String next(String what) {
    if (!hasNext()) {
      throw truncated(what);
    }
    wordStart = at;
    while (at < text.length() && isInWord(at)) {
      at++;
    }
    return text.substring(wordStart, at);
  }

  int whole(String what, int least, int most) {
    return Numbers.whole(next(what), what, least, most);
  }

  /** A count of items that follow. It is checked against the file before anything is allocated. */
  int count(String what) {
    int count = whole("the number of " + what, 0, Integer.MAX_VALUE);
    if (count > (text.length() - at) / 2) {
      throw truncated("all " + count + " " + what);
    }
    return count;
  }

  void requireEnd(String after) {
    if (hasNext()) {
      throw new BadInputException("unexpected " + Words.quote(next("")) + " after " + after);
    }
  }

  private static BadInputException truncated(String what) {
    return new BadInputException("the file ends before " + what + "; is it truncated?");
  }
}
