/** Plans SQL: the one entrance to the parser, the analyser and the translator. */
@NullMarked
package io.sluice.planner;

import org.jspecify.annotations.NullMarked;
