package dev.jointly.internal.model;

import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.kernels.Scan;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Reads mapped tables in the current {@link ExecutionContext}. Its kernels and threads never change
 * a verdict.
 */
public final class Scans {
  /** Below this, compiling vector code and starting threads take longer than they save. */
  private static final long LARGE_BYTES = 1 << 24;

  private Scans() {}

  /** As {@link Scan#agree}, with the tiles shared among threads. */
  public static boolean agree(Scan.Tiles first, Scan.Tiles second, double bound) {
    Scan scan = suiting(first.table().byteSize());
    ExecutionContext context = ExecutionContext.current();
    int parts = first.table().byteSize() < LARGE_BYTES ? 1 : context.threads();
    AtomicBoolean agree = new AtomicBoolean(true);
    context.forEach(
        parts,
        part -> {
          if (agree.get()
              && !scan.agree(share(first, part, parts), share(second, part, parts), bound)) {
            agree.set(false);
          }
        });
    return agree.get();
  }

  /** A small table is always read by scalar code: cold vector code boxes each of its entries. */
  static Scan suiting(long bytes) {
    ExecutionContext context = ExecutionContext.current();
    return (bytes < LARGE_BYTES ? context.withScalarKernels() : context).hostKernels(true).scan();
  }

  private static Scan.Tiles share(Scan.Tiles tiles, int part, int parts) {
    long count = tiles.starts().length;
    int[] starts =
        Arrays.copyOfRange(
            tiles.starts(), (int) (count * part / parts), (int) (count * (part + 1) / parts));
    return new Scan.Tiles(tiles.table(), tiles.width(), tiles.stride(), starts);
  }
}
