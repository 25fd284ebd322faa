package dev.jointly.internal.engine.run;

/**
 * Where the draws of one piece go.
 *
 * @param columns for each variable, its level in each draw; a run fills them in
 */
public record SampleBuffer(int[][] columns, int count, long seed) {
  /** For a program that does not draw. */
  public static SampleBuffer empty() {
    return new SampleBuffer(new int[0][], 0, 0);
  }
}
