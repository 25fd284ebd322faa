/** What a model states, in a form that no longer depends on how it was written. */
@NullMarked
package dev.jointly.internal.model;

import org.jspecify.annotations.NullMarked;
