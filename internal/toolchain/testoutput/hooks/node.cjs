// Has jest, vitest and mocha name each test for okstra. Node loads this file from NODE_OPTIONS.
'use strict'
const fs = require('fs')

const only = process.env.OKSTRA_ONLY

function tell(event) {
  const line = Buffer.from('::okstra::' + JSON.stringify({ ...event, process: process.pid }) + '\n')
  for (let written = 0; written < line.length; ) {
    try {
      written += fs.writeSync(2, line, written)
    } catch (error) {
      if (error.code !== 'EAGAIN') return
    }
  }
}

// What a test runs in turn is not okstra's to follow.
function leave() {
  delete process.env.OKSTRA_HOOKS
  const options = (process.env.NODE_OPTIONS || '').replace(` --require "${__filename}"`, '')
  if (options.trim()) process.env.NODE_OPTIONS = options
  else delete process.env.NODE_OPTIONS
}

// edit adds arguments, and takes out those that stop at the first failure.
function edit(...added) {
  const args = process.argv.slice(2)
  const kept = args.filter((arg, i) => !/^(--bail(=.*)?|-b)$/.test(arg) && !(args[i - 1] === '--bail' && /^\d+$/.test(arg)))
  const end = kept.includes('--') ? kept.indexOf('--') : kept.length
  kept.splice(end, 0, ...added)
  process.argv.splice(2, Infinity, ...kept)
}

const given = (pattern) => process.argv.slice(2).some((arg) => pattern.test(arg))
const unless = (pattern, arg) => (given(pattern) ? [] : [arg])
const narrowed = (...files) => [...files, ...unless(/^--passWithNoTests/, '--passWithNoTests')]

const runners = {
  jest() {
    leave()
    if (given(/^--(listTests|showConfig|clearCache|json)$/)) return
    edit(...unless(/^--(no-)?verbose/, '--verbose=true'), '--bail=0', ...(only ? narrowed(...unless(/^--(runTestsByPath|findRelatedTests)/, only)) : []))
    tell({ runner: 'jest' })
  },

  vitest() {
    leave()
    if (given(/^(list|bench|init)$|^(--reporter=)?(json|junit|tap|tap-flat)$/) && !given(/^--outputFile/)) return
    edit(...unless(/^(--reporter=)?verbose$/, '--reporter=verbose'), '--bail=0', ...(only ? narrowed(...only.replace(/\\(.)/g, '$1').split('|')) : []))
  },

  mocha() {
    // Before version 6, which brought lib/cli, mocha stops at that option.
    const has = (name) => fs.existsSync(require('path').join(fs.realpathSync(process.argv[1]), '../../lib', name))
    edit(...(has('mocha.js') && !has('cli') ? [] : ['--no-bail']))
    // Every reporter hears of the tests through these events. Mocha's own modules may be ones that cannot be required.
    const events = require('events').prototype
    const emit = events.emit
    events.emit = function (...args) {
      if (args[0] === 'start' && this.suite && typeof this.grepTotal === 'function') {
        events.emit = emit
        leave()
        follow(this)
      }
      return emit.apply(this, args)
    }
  },
}

function follow(runner) {
  if (only) runner.grep(new RegExp(only), false)
  const report = (status) => (test, error) => {
    const titles = typeof test.titlePath === 'function' ? test.titlePath() : [test.title]
    const said = error ? String(error.stack || error.message || error) : ''
    tell({ name: titles.join(' > '), status, file: test.file || '', said: said.split('\n').filter((line) => line.length < 1000).slice(0, 30).join('\n') })
  }
  tell({ runner: 'mocha' })
  runner.on('pass', report('pass')).on('fail', report('fail')).on('pending', report('skip'))
  runner.once('end', () => {
    const { passes, failures, pending } = runner.stats || {}
    process.once('exit', () => tell({ end: true, cut: passes + failures + pending < runner.total }))
  })
}

if (process.env.NODE_TEST_CONTEXT) {
  leave()
} else if (process.env.OKSTRA_HOOKS === __dirname) {
  const program = /\/(?:_?(jest|vitest|mocha)(?:\.[cm]?js)?|(mocha)\/lib\/cli\/cli\.c?js)$/.exec(process.argv[1] || '')
  if (program && /node_modules|\/bin\//.test(process.argv[1])) runners[program[1] || program[2]]()
}
