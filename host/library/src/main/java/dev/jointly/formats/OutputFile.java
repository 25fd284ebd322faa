package dev.jointly.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jointly.error.BadInputException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes files that appear whole or not at all. */
public final class OutputFile {
  /** What a file holds. */
  @FunctionalInterface
  public interface Content {
    /** Writes every byte, and flushes any buffer of its own. */
    void writeTo(OutputStream out) throws IOException;
  }

  private OutputFile() {}

  /** Fails if a file could not be written there, so that the caller can find out before working. */
  public static void requireWritable(Path file) {
    Path folder = file.toAbsolutePath().getParent();
    if (Files.isDirectory(file)) {
      throw Places.bad(file, "this is a folder");
    }
    if (folder == null || !Files.isDirectory(folder)) {
      throw Places.bad(file, "its folder does not exist");
    }
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw Places.bad(file, "this is not an ordinary file, so it cannot be replaced");
    }
    if (!Files.isWritable(folder)) {
      throw Places.bad(file, "its folder cannot be written to");
    }
  }

  /** Writes UTF-8 text. */
  public static void write(Path file, String text) {
    write(file, out -> out.write(text.getBytes(UTF_8)));
  }

  /** Writes a draft beside the file, and then moves it into place. */
  public static void write(Path file, Content content) {
    write(file, content, false);
  }

  /** As {@link #write(Path, Content)}, and the file is whole even after a power cut. */
  public static void writeDurably(Path file, Content content) {
    write(file, content, true);
  }

  private static void write(Path file, Content content, boolean durable) {
    requireWritable(file);
    try (Draft draft = new Draft(file)) {
      try (OutputStream out = draft.open()) {
        content.writeTo(out);
      }
      if (durable) {
        draft.sync();
      }
      draft.publish();
    } catch (IOException e) {
      throw failure(file, e);
    }
  }

  /** The error for a file that could not be used. */
  public static BadInputException failure(Path file, IOException cause) {
    return Places.unusable(file, cause);
  }

  /** Deletes the drafts of a file that a killed process left behind. */
  public static void deleteDrafts(Path file) {
    try {
      Draft.deleteAll(file);
    } catch (IOException e) {
      throw failure(file, e);
    }
  }

  /** For a process that is about to end: deletes every draft, and lets no other begin. */
  public static void abandonAll() {
    Draft.abandonAll();
  }
}
