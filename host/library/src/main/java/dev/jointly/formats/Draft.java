package dev.jointly.formats;

import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;

/** A hidden file that becomes an output, or else is deleted, even if a signal ends the process. */
final class Draft implements AutoCloseable {
  /** The drafts that exist. This is also the lock on all of their states. */
  private static final Set<Draft> OPEN = new HashSet<>();

  private static boolean ending;

  private final Path file;
  private final Path path;
  private final Thread hook = new Thread(this::abandon, "jointly-draft");

  Draft(Path file) {
    this.file = file;
    path =
        file.resolveSibling(
            prefix(file) + "%016x.part".formatted(ThreadLocalRandom.current().nextLong()));
  }

  /** A digest of the name, since the name itself may be as long as a name can be. */
  private static String prefix(Path file) {
    return ".jointly-%08x-".formatted(String.valueOf(file.getFileName()).hashCode());
  }

  OutputStream open() throws IOException {
    synchronized (OPEN) {
      if (ending) {
        throw stopped();
      }
      try {
        Runtime.getRuntime().addShutdownHook(hook);
      } catch (IllegalStateException _) {
        // Another shutdown hook wants this file written, and the process waits for it.
      }
      OPEN.add(this);
      return Files.newOutputStream(path, StandardOpenOption.CREATE_NEW);
    }
  }

  /** Not through a channel, which would refuse the interrupted thread that is saving its work. */
  void sync() throws IOException {
    RandomAccessFile written;
    synchronized (OPEN) {
      requireOpen();
      written = new RandomAccessFile(path.toFile(), "rw");
    }
    try (written) {
      written.getFD().sync();
    }
  }

  void publish() throws IOException {
    synchronized (OPEN) {
      requireOpen();
      Files.move(path, file, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private void requireOpen() {
    if (!OPEN.contains(this)) {
      throw stopped();
    }
  }

  private static CancellationException stopped() {
    return new CancellationException("the process is ending");
  }

  @Override
  public void close() {
    abandon();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException _) {
      // The hook is running, and finds nothing to do.
    }
  }

  private void abandon() {
    synchronized (OPEN) {
      OPEN.remove(this);
      try {
        Files.deleteIfExists(path);
      } catch (IOException _) {
        // Whatever stopped the draft from being finished is the failure to report.
      }
    }
  }

  static void abandonAll() {
    synchronized (OPEN) {
      ending = true;
      List.copyOf(OPEN).forEach(Draft::abandon);
    }
  }

  static void deleteAll(Path file) throws IOException {
    Path folder = file.toAbsolutePath().resolveSibling("");
    try (DirectoryStream<Path> drafts = Files.newDirectoryStream(folder, prefix(file) + "*.part")) {
      for (Path draft : drafts) {
        Files.deleteIfExists(draft);
      }
    }
  }
}
