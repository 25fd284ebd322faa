package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Numbers;
import java.nio.file.Path;

/**
 * Reads a UAI model's evidence: a count and that many (variable, level) pairs, which is an odd
 * number of words. The older layout puts the number of samples first, which for one sample makes it
 * even.
 */
final class EvidenceFile {
  private EvidenceFile() {}

  static Given read(Path file, Variables variables) {
    String text = TextFile.read(file);
    int words = 0;
    for (Tokens counter = Tokens.withComments(file, text); counter.hasNext(); counter.next("")) {
      words++;
    }
    if (words == 0) {
      throw Places.bad(file, "the file is empty; to say that nothing is observed, write 0");
    }
    Tokens counted = Tokens.withComments(file, text);
    double declared = Numbers.orNaN(counted.next(""));
    int samples = samples(counted) == declared ? (int) declared : 0;
    samples = samples > 0 ? samples : samples(Tokens.withComments(file, text));
    if (samples > 1) {
      throw Places.bad(
          file,
          "its lines hold %s samples of evidence, but a run takes one; put each in a file of its own, on one line"
              .formatted(samples));
    }
    Tokens tokens = Tokens.withComments(file, text);
    boolean inSamples = words % 2 == 0;
    return tokens.parse(() -> observations(tokens, inSamples, variables));
  }

  /**
   * How many samples the remaining words make, if each begins a line, and otherwise -1. Several
   * samples can have the very words of a single one, so only the lines tell.
   */
  private static int samples(Tokens tokens) {
    int samples = 0;
    for (; tokens.hasNext(); samples++) {
      double left = 2 * Numbers.orNaN(tokens.next(""));
      if (!tokens.beganLine()) {
        return -1;
      }
      for (; left > 0 && tokens.hasNext(); left--) {
        tokens.next("");
      }
      if (left != 0) {
        return -1;
      }
    }
    return samples;
  }

  private static Given observations(Tokens tokens, boolean inSamples, Variables variables) {
    if (inSamples && !tokens.next("the number of samples").equals("1")) {
      throw new BadInputException(
          "evidence is a count followed by that many pairs of variable and level; this file is"
              + " truncated, or holds more than one sample");
    }
    boolean oneLine = inSamples && tokens.lineGoesOn();
    int count = tokens.count("observations");
    if (oneLine && count == 0) {
      throw new BadInputException(
          "variable 0 has no level; is the file truncated? To say that nothing is observed, write"
              + " 0");
    }
    Given evidence = Given.none(variables);
    for (int left = count; left > 0; left--) {
      int v = tokens.whole("an observed variable", 0, variables.size() - 1);
      int level = tokens.whole("the level of variable " + v, 0, variables.levels()[v] - 1);
      if (evidence.fixes(v) && evidence.point()[v] != level) {
        throw new BadInputException("variable " + v + " is observed at two different levels");
      }
      evidence.point()[v] = level;
    }
    tokens.requireEnd("the last observation; a file may hold only one sample");
    return evidence;
  }
}
