/** Builders of models. */
@NullMarked
package dev.jointly.model;

import org.jspecify.annotations.NullMarked;
