package dev.datamart.bench;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The benchmark takes a {@link Bench}, and runs once for each. */
@ParameterizedTest
@MethodSource("dev.datamart.bench.Bench#sizes")
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface AtEachSize {}
