/**
 * Files as people save them, read as rows of canonical text in constant memory.
 * What could mean two things is refused with the flag that settles it.
 */
@NullMarked
package dev.datamart.cli.files;

import org.jspecify.annotations.NullMarked;
