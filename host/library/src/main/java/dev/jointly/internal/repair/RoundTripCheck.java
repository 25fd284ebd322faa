package dev.jointly.internal.repair;

import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.compatibility.Checker;
import dev.jointly.internal.io.ModelFile;
import dev.jointly.oddsratio.Compatibility;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Holds a repaired model's text, as a reader of the file would get it, to the check. */
final class RoundTripCheck {
  private RoundTripCheck() {}

  /** Fails unless the text is a compatible model. */
  static void require(String text) {
    Compatibility result;
    try {
      Path draft = Files.createTempFile("repaired", ".yaml");
      try {
        Files.writeString(draft, text);
        result = Checker.check(ModelFile.read(draft), Compatibility.DEFAULT_TOLERANCE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException | BadInputException e) {
      throw new NoAnswerException(
          "the repaired model could not be read back, so it was not written: " + e.getMessage());
    }
    if (result.verdict() != Compatibility.Verdict.COMPATIBLE) {
      throw new NoAnswerException(
          "the check cannot confirm the repaired model, so it was not written. " + result.reason());
    }
  }
}
