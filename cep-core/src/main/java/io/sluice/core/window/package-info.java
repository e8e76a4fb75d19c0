/** Operators that cut a stream into windows and give each window's result when it closes. */
@NullMarked
package io.sluice.core.window;

import org.jspecify.annotations.NullMarked;
