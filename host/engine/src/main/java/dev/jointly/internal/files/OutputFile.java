package dev.jointly.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jointly.error.BadInputException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeSet;
import java.util.zip.GZIPOutputStream;

/**
 * Writes files that appear whole or not at all. A link is written through, a file that is replaced
 * keeps its permissions, and one whose name ends in {@code .gz} is packed.
 */
public final class OutputFile {
  /** As many as Linux follows. */
  private static final int MAX_LINKS = 40;

  /** What a file holds. */
  @FunctionalInterface
  public interface Content {
    /** Writes every byte, and flushes any buffer of its own. */
    void writeTo(OutputStream out) throws IOException;
  }

  private OutputFile() {}

  /** Fails if a file could not be written there, so that the caller can find out before working. */
  public static void requireWritable(Path file) {
    if (Files.isDirectory(file)) {
      throw Places.bad(file, "this is a folder");
    }
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw Places.bad(file, "this is not an ordinary file, so it cannot be replaced");
    }
    try {
      if (!Files.isWritable(target(file).resolveSibling(""))) {
        throw Places.bad(file, "its folder cannot be written to");
      }
    } catch (NoSuchFileException _) {
      throw Places.bad(file, "its folder does not exist");
    } catch (IOException e) {
      throw failure(file, e);
    }
  }

  /** The real path that a write reaches through any symbolic links. The file need not exist. */
  static Path target(Path file) throws IOException {
    Path target = file.toAbsolutePath();
    for (int links = 0; Files.isSymbolicLink(target); links++) {
      if (links == MAX_LINKS) {
        throw new FileSystemException(file.toString(), null, "its symbolic links form a loop");
      }
      target = target.resolveSibling(Files.readSymbolicLink(target));
    }
    Path folder = target.getParent();
    if (folder == null || !Files.isDirectory(folder)) {
      throw new NoSuchFileException(file.toString());
    }
    return folder.toRealPath().resolve(target.getFileName());
  }

  /** Writes UTF-8 text. */
  public static void write(Path file, String text) {
    write(file, out -> out.write(text.getBytes(UTF_8)));
  }

  /** Writes a draft beside the file, and then moves it into place. */
  public static void write(Path file, Content content) {
    write(file, InputFile.isGzip(file) ? packed(content) : content, false);
  }

  /** Writes a file that a model names, so that it is found from a link to the model as well. */
  public static void writeBeside(Path model, String name, Content content) {
    try {
      Path linked = model.toAbsolutePath().resolveSibling("").toRealPath().resolve(name);
      for (Path file : new TreeSet<>(List.of(linked, target(model).resolveSibling(name)))) {
        write(file, content);
      }
    } catch (IOException e) {
      throw failure(model, e);
    }
  }

  private static Content packed(Content content) {
    return out -> {
      try (OutputStream gzip = new GZIPOutputStream(out, 1 << 16)) {
        content.writeTo(gzip);
      }
    };
  }

  /** As {@link #write(Path, Content)}, and the file is whole even after a power cut. */
  public static void writeDurably(Path file, Content content) {
    write(file, content, true);
  }

  private static void write(Path file, Content content, boolean durable) {
    requireWritable(file);
    try (Draft draft = new Draft(target(file))) {
      try (OutputStream out = draft.open()) {
        content.writeTo(out);
      }
      // An array is named by its contents, so one that was read may be written again unchanged.
      if (OverwriteGuard.isInput(file)) {
        if (draft.differs()) {
          throw Places.bad(
              file, "this command reads the file, and would replace it; name another output");
        }
        return;
      }
      if (durable) {
        draft.sync();
      }
      draft.publish(durable);
      OverwriteGuard.wrote(file);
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
      Draft.deleteAll(target(file));
    } catch (IOException e) {
      throw failure(file, e);
    }
  }

  /** For a process that is about to end: deletes every draft, and lets no other begin. */
  public static void abandonAll() {
    Draft.abandonAll();
  }
}
