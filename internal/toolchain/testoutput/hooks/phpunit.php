<?php
// Has PHPUnit write a JUnit report for okstra. PHP loads this file through PHP_INI_SCAN_DIR.
if (getenv('OKSTRA_HOOKS') === __DIR__ && preg_match('~(^|/)phpunit(\.phar)?$~', $_SERVER['argv'][0] ?? '')) {
    putenv('OKSTRA_HOOKS'); // what a test runs in turn is not okstra's to follow
    unset($_SERVER['OKSTRA_HOOKS'], $_ENV['OKSTRA_HOOKS']);
    if (!preg_grep('~^--log-junit~', $_SERVER['argv'])) {
        array_splice($_SERVER['argv'], 1, 0, ['--log-junit', __DIR__ . '/reports/' . uniqid('', true) . '.xml']);
    }
    if (getenv('OKSTRA_ONLY') && !preg_grep('~^--filter~', $_SERVER['argv'])) {
        array_splice($_SERVER['argv'], 1, 0, ['--filter', '/' . getenv('OKSTRA_ONLY') . '/']);
    }
    $_SERVER['argc'] = count($_SERVER['argv']);
}
