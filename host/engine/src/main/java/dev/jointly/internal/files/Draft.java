package dev.jointly.internal.files;

import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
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
      if (replacesPosixFile()) {
        // The older file may be private, so no one else may open its successor meanwhile.
        Files.createFile(
            path,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        return Files.newOutputStream(path);
      }
      return Files.newOutputStream(path, StandardOpenOption.CREATE_NEW);
    }
  }

  /** Whether it differs from the file that it would replace. */
  boolean differs() throws IOException {
    return Files.mismatch(path, file) >= 0;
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

  /**
   * Puts it in the file's place. A rename would part the file from its other hard links, so such a
   * file is overwritten, unless the change must be atomic even in a power cut.
   */
  void publish(boolean atomic) throws IOException {
    synchronized (OPEN) {
      requireOpen();
      if (replacesPosixFile()) {
        if (!atomic && Files.isWritable(file) && (int) Files.getAttribute(file, "unix:nlink") > 1) {
          overwrite();
          return;
        }
        copyPermissions();
      }
      Files.move(path, file, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private boolean replacesPosixFile() {
    return Files.exists(file)
        && file.getFileSystem().supportedFileAttributeViews().contains("unix");
  }

  private void copyPermissions() throws IOException {
    PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
    try {
      Files.setPosixFilePermissions(path, old.permissions());
      Files.setAttribute(path, "posix:group", old.group());
      Files.setOwner(path, old.owner());
    } catch (FileSystemException _) {
      // Only root may give a file away, and some file systems keep none of these.
    }
  }

  /** The part beyond the old end goes first, so that a full disk leaves the old contents whole. */
  private void overwrite() throws IOException {
    try (RandomAccessFile from = new RandomAccessFile(path.toFile(), "r");
        RandomAccessFile to = new RandomAccessFile(file.toFile(), "rw")) {
      long oldEnd = to.length();
      try {
        copy(from, to, oldEnd, from.length());
      } catch (IOException e) {
        to.setLength(oldEnd);
        throw e;
      }
      copy(from, to, 0, Math.min(oldEnd, from.length()));
      to.setLength(from.length());
    }
  }

  private static void copy(RandomAccessFile from, RandomAccessFile to, long start, long end)
      throws IOException {
    byte[] buffer = new byte[1 << 16];
    from.seek(start);
    to.seek(start);
    for (long at = start; at < end; at += buffer.length) {
      int count = (int) Math.min(buffer.length, end - at);
      from.readFully(buffer, 0, count);
      to.write(buffer, 0, count);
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
