package dev.jointly.cli;

import java.io.File;
import java.time.Duration;
import java.util.Optional;

/**
 * The script that started this JVM and waits for it. Java exits with 1 when it cannot start, so a
 * command's status goes to the script with 64 added. The script takes that off again, and turns any
 * status of Java's own into 3.
 *
 * @param pid the script's process, which means nothing on Windows
 */
record Launcher(long pid) implements Runnable {
  private static final int STATUS_OFFSET = 64;
  private static final int KILLED = 128 + 9;
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /** The launcher, unless Java was started in another way. */
  static Optional<Launcher> find() {
    Long pid = Long.getLong("jointly.launcher");
    return pid == null ? Optional.empty() : Optional.of(new Launcher(pid));
  }

  static int encode(Status status) {
    return STATUS_OFFSET + status.code();
  }

  /** A script cannot pass SIGKILL on, so the JVM watches for the script's end and then halts. */
  void watch() {
    if (File.separatorChar == '/') {
      Thread watcher = new Thread(this, "jointly-launcher");
      watcher.setDaemon(true);
      watcher.start();
    }
  }

  @Override
  public void run() {
    try {
      do {
        Thread.sleep(POLL_INTERVAL);
      } while (!hasEnded());
      Runtime.getRuntime().halt(KILLED);
    } catch (InterruptedException | OutOfMemoryError _) {
      // The command reports a full heap itself.
    }
  }

  /** An orphan gets other ancestors. Where the system shows none, nothing is known. */
  boolean hasEnded() {
    Optional<ProcessHandle> ancestor = ProcessHandle.current().parent();
    boolean visible = ancestor.isPresent();
    while (ancestor.isPresent() && ancestor.get().pid() != pid) {
      ancestor = ancestor.get().parent();
    }
    return visible && ancestor.isEmpty();
  }
}
