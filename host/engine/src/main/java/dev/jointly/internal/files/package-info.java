/** Writes files whole or not at all, and never over an input. */
@NullMarked
package dev.jointly.internal.files;

import org.jspecify.annotations.NullMarked;
