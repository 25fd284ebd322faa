package dev.jointly.internal.quadrature.interval;

import dev.jointly.error.NoAnswerException;

/** A search ran out of boxes, which says nothing against the density itself. */
public final class LooseBoundsException extends NoAnswerException {
  private static final long serialVersionUID = 1L;

  LooseBoundsException(String message) {
    super(message);
  }
}
