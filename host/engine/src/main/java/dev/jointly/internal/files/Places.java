package dev.jointly.internal.files;

import dev.jointly.error.BadInputException;
import dev.jointly.error.JointlyException;
import dev.jointly.error.Message;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.zip.ZipException;

/** Says where a failure happened. The innermost place wins, so a message names one file. */
public final class Places {
  /** Marks a failure whose message already begins with its place. */
  private static final class Placed extends Exception {
    private static final long serialVersionUID = 1L;

    Placed() {
      super("the place is in the message", null, false, false);
    }
  }

  private Places() {}

  public static BadInputException bad(Object place, String cause) {
    return marked(new BadInputException(place + ": " + cause));
  }

  public static JointlyException at(Object place, JointlyException failure) {
    if (failure.getCause() instanceof Placed) {
      return failure;
    }
    Message message = Message.of("%s: %s", place, failure.message());
    return marked(
        switch (failure) {
          case BadInputException _ -> new BadInputException(message);
          case NoAnswerException _ -> new NoAnswerException(message);
          case NoJointException _ -> new NoJointException(message);
        });
  }

  /** Runs a step whose failures belong to a place. */
  public static <T> T within(Object place, Supplier<T> step) {
    try {
      return step.get();
    } catch (JointlyException e) {
      throw at(place, e);
    }
  }

  public static BadInputException unusable(Path file, IOException failure) {
    return bad(
        file,
        switch (failure) {
          case NoSuchFileException _ -> "no such file or folder";
          case AccessDeniedException _ -> "permission denied";
          case CharacterCodingException _ -> "this is not UTF-8 text; save it as UTF-8";
          case ZipException _, EOFException _ when InputFile.isGzip(file) ->
              "the name ends in .gz, but this is not a gzip file, or is damaged or truncated";
          case FileSystemException e when e.getReason() != null -> e.getReason();
          default -> String.valueOf(failure.getMessage());
        });
  }

  private static <E extends JointlyException> E marked(E failure) {
    failure.initCause(new Placed());
    return failure;
  }
}
