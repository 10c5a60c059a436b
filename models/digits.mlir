// Hears the spoken digits zero to nine, in sound of 8,000 samples a second. An output spikes once
// its word has been said, and all stay silent otherwise.
//
// The weights were trained on the Free Spoken Digit Dataset, and are under its licence,
// CC BY-SA 4.0. docs/audio.md has the credit, the accuracy and the command that trains them.
snn.model @digits(%sound: !snn.seq<128 x f32>) -> !snn.seq<10 x counts>
    weights "digits.safetensors" binning<step = 0.016, steps = 64> {
  %hann = snn.hann_window : tensor<256xf32>
  %fourier = snn.fourier_basis : tensor<256x258xf32>
  %mel = snn.mel_filters rate 8000.0 from 100.0 to 3800.0 : tensor<129x32xf32>
  %signs = arith.constant dense<[[1.0], [-1.0]]> : tensor<2x1xf32>

  %w_sounds = snn.param "sounds.weight" : tensor<128x128xf32>
  %b_sounds = snn.param "sounds.bias" : tensor<128xf32>
  %free_sounds = snn.param "sounds.decay" : tensor<128xf32>
  %decay_sounds = snn.clip %free_sounds to [0.0, 0.95] : tensor<128xf32>

  %w_words = snn.param "words.weight" : tensor<128x128xf32>
  %b_words = snn.param "words.bias" : tensor<128xf32>
  %w_loop = snn.param "loop.weight" : tensor<128x128xf32>
  %free_words = snn.param "words.decay" : tensor<128xf32>
  %decay_words = snn.clip %free_words to [0.0, 0.98] : tensor<128xf32>

  %w_evidence = snn.param "evidence.weight" : tensor<128x11xf32>
  %b_evidence = snn.param "evidence.bias" : tensor<11xf32>
  %digits_only = arith.constant dense<[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0]>
      : tensor<11xf32>

  %heard = snn.scan (%now = %sound : <128 x f32>)
      carry(%before : <128 x f32>, %words_before : <128 x spikes>) -> <10 x counts> {
    // The spectrum is taken over the last two steps, which are 32 ms.
    %frame = snn.concat %before : <128 x f32>, %now : <128 x f32> -> <256 x f32>
    %windowed = snn.cell "window" (%x = %frame : <256 x f32>) params(%w = %hann) -> <256 x f32> {
      %product = arith.mulf %x, %w : f32
      snn.next %product : f32
    }
    %spectrum = snn.linear "spectrum" %windowed, %fourier : <256 x f32> -> <258 x f32>
    %reals = snn.slice %spectrum from 0 : <258 x f32> -> <129 x f32>
    %imaginaries = snn.slice %spectrum from 129 : <258 x f32> -> <129 x f32>
    %power = snn.cell "power" (%re = %reals : <129 x f32>, %im = %imaginaries : <129 x f32>)
        -> <129 x f32> {
      %re2 = arith.mulf %re, %re : f32
      %im2 = arith.mulf %im, %im : f32
      %sum = arith.addf %re2, %im2 : f32
      snn.next %sum : f32
    }
    %bands = snn.linear "bands" %power, %mel : <129 x f32> -> <32 x f32>

    // The floor lies above the rounding noise of 16-bit samples, so that counts as silence.
    %level = snn.cell "level" (%x = %bands : <32 x f32>) -> <32 x f32> {
      %floor = arith.constant 1.0e-6 : f32
      %raised = arith.addf %x, %floor : f32
      %log = math.log %raised : f32
      snn.next %log : f32
    }

    // Each level is compared with the other bands', and with its own recent average. Neither
    // difference depends on how loud the microphone is.
    %loudness = snn.mean %level axes [0] : <32 x f32> -> <1 x f32>
    %shape = snn.cell "shape" (%x = %level : <32 x f32>, %mean = %loudness : <1 x f32>)
        -> <32 x f32> {
      %above = arith.subf %x, %mean : f32
      snn.next %above : f32
    }
    %rise = snn.cell "rise" (%x = %level : <32 x f32>)
        state(average: %average = 0.0, steps: %steps = 0.0) -> <32 x f32> {
      %one = arith.constant 1.0 : f32
      %memory = arith.constant 10.0 : f32
      %more = arith.addf %steps, %one : f32
      %counted = arith.minimumf %more, %memory : f32
      %change = arith.subf %x, %average : f32
      %share = arith.divf %change, %counted : f32
      %updated = arith.addf %average, %share : f32
      %above = arith.subf %x, %updated : f32
      snn.next %above : f32 state(%updated, %counted)
    }

    // A difference drives one neuron when it is positive and another when it is negative.
    %both = snn.concat %shape : <32 x f32>, %rise : <32 x f32> -> <64 x f32>
    %signed = snn.cell "signed" (%x = %both : <64 x f32>) params(%sign = %signs : tensor<2x1xf32>)
        -> <2x64 x f32> {
      %product = arith.mulf %x, %sign : f32
      snn.next %product : f32
    }
    %drive = snn.reshape %signed : <2x64 x f32> -> <128 x f32>
    %code = snn.if "encoder" %drive threshold(0.75) v_min(0.0) fire(multi)
        reset(subtract, immediate) : <128 x f32> -> <128 x counts>

    %to_sounds = snn.linear "to_sounds" %code, %w_sounds bias(%b_sounds)
        : <128 x counts> -> <128 x f32>
    %sounds = snn.adlif "sounds" %to_sounds decay(%decay_sounds) gain(0.3) threshold(1.0)
        adapt_decay(0.8) adapt_gain(0.3) adapt_coupling(0.2)
        reset(zero, immediate) : <128 x f32> -> <128 x spikes>

    %forward = snn.linear "to_words" %sounds, %w_words bias(%b_words) : <128 x spikes> -> <128 x f32>
    %back = snn.linear "loop" %words_before, %w_loop : <128 x spikes> -> <128 x f32>
    %to_words = snn.add %forward : <128 x f32>, %back : <128 x f32>
    %words = snn.lif "words" %to_words decay(%decay_words) gain(0.5) threshold(1.0)
        reset(subtract, immediate) : <128 x f32> -> <128 x spikes>

    // Training takes each peak of the evidence as a logit. The eleventh stands for "no digit" and
    // is held at zero, so the others are the log odds of their digit against none.
    %to_evidence = snn.linear "to_evidence" %words, %w_evidence bias(%b_evidence)
        : <128 x spikes> -> <11 x f32>
    %evidence = snn.li "evidence" %to_evidence decay(0.8) gain(%digits_only)
        : <11 x f32> -> <11 x f32>
    %odds = snn.slice %evidence from 0 : <11 x f32> -> <10 x f32>

    // An output spikes once for each quarter by which its log odds pass their record. So the digit
    // with the highest peak has the most spikes, and an unlikely one has none.
    %digit = snn.cell "digit" (%x = %odds : <10 x f32>) state(record: %record = 0.25)
        -> <10 x counts> {
      %zero = arith.constant 0.0 : f32
      %quarter = arith.constant 0.25 : f32
      %most = arith.constant 255.0 : f32
      %gain = arith.subf %x, %record : f32
      %quarters = arith.divf %gain, %quarter : f32
      %whole = math.floor %quarters : f32
      %positive = arith.maximumf %whole, %zero : f32
      %spikes = arith.minimumf %positive, %most : f32
      %raise = arith.mulf %spikes, %quarter : f32
      %raised = arith.addf %record, %raise : f32
      %count = arith.fptosi %spikes : f32 to i32
      snn.next %count : i32 state(%raised)
    }
    snn.yield %digit : <10 x counts> carry(%now : <128 x f32>, %words : <128 x spikes>)
  }
  snn.return %heard : <10 x counts>
}
