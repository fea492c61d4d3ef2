/** The requests of S3 and OSS. A connector's classes are loaded only when its store is used. */
@NullMarked
package io.millrace.core.io.objects;

import org.jspecify.annotations.NullMarked;
