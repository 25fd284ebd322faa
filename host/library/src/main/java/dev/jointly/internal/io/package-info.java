/** Reading model and data files, and writing grids. */
@NullMarked
package dev.jointly.internal.io;

import org.jspecify.annotations.NullMarked;
