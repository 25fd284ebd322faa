package dev.jointly.internal.model;

import dev.jointly.kernels.Scan;
import dev.jointly.kernels.scalar.ScalarScan;
import dev.jointly.kernels.simd.SimdBackend;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Chooses the kernels and threads that read mapped tables. The choice never changes a verdict. */
public final class Scans {
  /** Below this, compiling vector code and starting threads take longer than they save. */
  private static final long LARGE_BYTES = 1 << 24;

  private record Allowed(int threads, boolean vectors) {}

  private static final ScopedValue<Allowed> ALLOWED = ScopedValue.newInstance();

  private Scans() {}

  /** Does some work within these limits. Without them, scans use all that the machine has. */
  public static <T> T within(int threads, boolean vectors, Supplier<T> work) {
    return ScopedValue.where(ALLOWED, new Allowed(threads, vectors)).call(work::get);
  }

  /** As {@link Scan#agree}, with the tiles shared among threads. */
  public static boolean agree(Scan.Tiles first, Scan.Tiles second, double bound) {
    Scan scan = suiting(first.table().byteSize());
    int parts = first.table().byteSize() < LARGE_BYTES ? 1 : allowed().threads();
    return IntStream.range(0, parts)
        .parallel()
        .allMatch(part -> scan.agree(share(first, part, parts), share(second, part, parts), bound));
  }

  public static Scan suiting(long bytes) {
    return bytes >= LARGE_BYTES && allowed().vectors()
        ? SimdBackend.scan().orElseGet(ScalarScan::new)
        : new ScalarScan();
  }

  private static Allowed allowed() {
    return ALLOWED.orElse(new Allowed(Runtime.getRuntime().availableProcessors(), true));
  }

  private static Scan.Tiles share(Scan.Tiles tiles, int part, int parts) {
    long count = tiles.starts().length;
    int[] starts =
        Arrays.copyOfRange(
            tiles.starts(), (int) (count * part / parts), (int) (count * (part + 1) / parts));
    return new Scan.Tiles(tiles.table(), tiles.width(), tiles.stride(), starts);
  }
}
