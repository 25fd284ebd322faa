package dev.jointly.internal.model;

import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * Positive probabilities that stay in their file, or in the caller's memory.
 *
 * @param entries doubles, in row-major order over {@code axes}
 * @param loan present if they are the caller's
 */
public record MappedTable(MemorySegment entries, int[] axes, Optional<BorrowedBuffer> loan) {}
