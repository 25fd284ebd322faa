/** Numbers as people write them, and the wording that messages share. */
@NullMarked
package dev.jointly.internal.text;

import org.jspecify.annotations.NullMarked;
