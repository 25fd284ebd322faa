package dev.jointly.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jointly.internal.files.OutputFile;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * What happens when a signal ends the process. The JVM ends once its shutdown hooks have, whatever
 * the command is doing, so no loop has to watch for Ctrl-C.
 */
final class Stop {
  /** How long a run may take to reach the end of a step and save itself. */
  private static final long GRACE_MILLIS = 400;

  private final Thread command = Thread.currentThread();
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile boolean signalled;

  /** A stream that falls silent at the signal, after which a command's failures mean nothing. */
  OutputStream muting(OutputStream stream) {
    return new FilterOutputStream(stream) {
      @Override
      public void write(byte[] bytes, int from, int count) throws IOException {
        if (!signalled) {
          out.write(bytes, from, count);
        }
      }
    };
  }

  /** Runs a command on the thread that made this. */
  Status guard(Cli cli, String[] words, OutputStream err, boolean terminal) {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> stop(cli, new PrintStream(err, true, UTF_8), terminal), "jointly-stop"));
    try {
      return cli.run(words);
    } finally {
      ended.countDown();
    }
  }

  boolean signalled() {
    return signalled;
  }

  private void stop(Cli cli, PrintStream err, boolean terminal) {
    if (ended.getCount() == 0) {
      return;
    }
    signalled = true;
    // Spark's threads fail in many ways as it is torn down around them.
    System.setErr(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    command.interrupt();
    Optional<Path> checkpoint = cli.checkpoint();
    if (checkpoint.isPresent()) {
      awaitEnd();
    }
    OutputFile.abandonAll();
    err.print(terminal ? "\n" : "");
    checkpoint
        .filter(Files::exists)
        .ifPresent(file -> err.println("jointly: stopped; the same command resumes from " + file));
  }

  private void awaitEnd() {
    try {
      ended.await(GRACE_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
