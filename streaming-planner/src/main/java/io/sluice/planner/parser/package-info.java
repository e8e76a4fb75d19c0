/** SQL text to statements, through the parser that is generated from src/main/codegen. */
@NullMarked
package io.sluice.planner.parser;

import org.jspecify.annotations.NullMarked;
