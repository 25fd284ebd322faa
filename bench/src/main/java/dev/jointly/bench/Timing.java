package dev.jointly.bench;

import java.io.IOException;
import java.util.List;

/** Times work by its fastest run, which is the figure that a noisy machine disturbs least. */
final class Timing {
  private Timing() {}

  /** Repeats the work for about this long, and at least once; returns seconds. */
  static double fastest(Runnable work, double seconds) {
    long start = System.nanoTime();
    long fastest = Long.MAX_VALUE;
    long now = start;
    do {
      long before = now;
      work.run();
      now = System.nanoTime();
      fastest = Math.min(fastest, now - before);
    } while ((double) (now - start) < seconds * 1e9);
    return (double) fastest / 1e9;
  }

  /** The fastest run of a command, of those that fit in about so many seconds. */
  static double process(List<String> words, double seconds) {
    ProcessBuilder command =
        new ProcessBuilder(words)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    return fastest(
        () -> {
          try {
            if (command.start().waitFor() != 0) {
              throw new IllegalStateException("this failed: " + String.join(" ", words));
            }
          } catch (IOException | InterruptedException e) {
            throw new IllegalStateException("this did not run: " + String.join(" ", words), e);
          }
        },
        seconds);
  }

  /** Repeats the work until the compiler has stopped making it faster; returns the fastest run. */
  static double warm(Runnable work) {
    double fastest = fastest(work, 1);
    for (double last = Double.POSITIVE_INFINITY; fastest < 0.9 * last && fastest < 3; ) {
      last = fastest;
      fastest = Math.min(fastest, fastest(work, 0.7));
    }
    return fastest;
  }
}
