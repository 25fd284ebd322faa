package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.zip.CRC32C;

/** A table that stays in its owner's memory, and a checksum that shows whether it has changed. */
public final class BorrowedBuffer {
  private final MemorySegment entries;
  private final BooleanSupplier isHeld;
  private final String name;
  private final long checksum;

  public BorrowedBuffer(MemorySegment entries, BooleanSupplier isHeld, String name) {
    this.entries = entries;
    this.isHeld = isHeld;
    this.name = name;
    checksum = checksum();
  }

  /** The borrowed buffers that a model's tables depend on. */
  public static List<BorrowedBuffer> of(Specification model) {
    return model instanceof ConditionalSet set
        ? set.conditionals().stream()
            .filter(Conditional::isTable)
            .flatMap(conditional -> conditional.pieces().stream())
            .flatMap(piece -> piece.mapped().flatMap(MappedTable::loan).stream())
            .toList()
        : List.of();
  }

  /** Fails unless the entries are still those that were lent. It reads each of them once. */
  public void requireIntact() {
    boolean held = entries.scope().isAlive() && isHeld.getAsBoolean();
    if (!held || checksum() != checksum) {
      throw new BadInputException(
          ("the table of %s has been %s since it was given, and the model reads it in place;"
                  + " build the model again, or give it a copy")
              .formatted(name, held ? "changed" : "freed"));
    }
  }

  private long checksum() {
    CRC32C sum = new CRC32C();
    sum.update(entries.asByteBuffer());
    return sum.getValue();
  }
}
